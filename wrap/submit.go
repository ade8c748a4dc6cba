// Package wrap stands in for spark-submit.
package wrap

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"sparklift/internal/config"
	"sparklift/internal/spark"
	"sparklift/jarmap"
)

// Submit replaces this process with the spark-submit that the mode chooses. It returns only on failure.
func Submit(cfg *config.Config, args []string) error {
	mode := cfg.ForJob("").Mode
	if name := os.Getenv("SPARKLIFT_MODE"); name != "" {
		if err := mode.UnmarshalText([]byte(name)); err != nil {
			return fmt.Errorf("SPARKLIFT_MODE: %w", err)
		}
	}
	installation, side := cfg.Spark.Old, "old"
	if mode == config.ModeNew {
		installation, side = cfg.Spark.New, "new"
		if jar := slices.IndexFunc(args, func(arg string) bool { return strings.HasSuffix(arg, ".jar") }); jar >= 0 {
			mapped, err := jarmap.MapPath(args[jar], cmp.Or(cfg.To.Version, spark.DefaultMigration().To))
			if err != nil {
				return err
			}
			args[jar] = mapped
		}
	}
	if installation.Home == "" {
		return fmt.Errorf("the configuration names no home under [spark.%s]", side)
	}
	program := filepath.Join(installation.Home, "bin", "spark-submit")
	err := syscall.Exec(program, append([]string{program}, args...), Environment(installation, os.Environ(), mode == config.ModeNew))
	return fmt.Errorf("cannot run %s: %w", program, err)
}
