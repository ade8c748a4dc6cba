package wrap

import (
	"context"

	"sparklift/internal/config"
)

// Submit replaces this process with one side's spark-submit. It returns only on failure.
func Submit(ctx context.Context, cfg *config.Config, side Side, args []string) error {
	c, err := Prepare(ctx, cfg, side, args)
	if err != nil {
		return err
	}
	return c.Exec()
}
