package wrap

import (
	"context"
	"fmt"

	"sparklift/internal/config"
	"sparklift/internal/redact"
	"sparklift/jarmap"
)

// migrate makes the changes of mode new.
func (c *Command) migrate(_ context.Context, cfg *config.Config) error {
	if c.HasJar() {
		mapped, err := jarmap.MapPath(c.Resource, MigrationOf(cfg).To)
		if err != nil {
			return err
		}
		c.SetResource(mapped)
	}
	return nil
}

func (c *Command) note(what, why string, args ...any) {
	c.Changes = append(c.Changes, Change{redact.Text(what), redact.Text(fmt.Sprintf(why, args...))})
}

func settingText(key, value string) string { return key + "=" + redact.Setting(key, value) }
