package wrap

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"sparklift/internal/config"
	"sparklift/internal/spark"
)

// Side is one of the two installations.
type Side string

// The sides.
const (
	Old Side = "old"
	New Side = "new"
)

// Installation is a configured Spark whose spark-submit exists.
type Installation struct {
	config.Installation
	Side Side

	// other is the other side, whose environment must not reach this one.
	other config.Installation
}

// Open returns one side's installation.
func Open(cfg *config.Config, side Side) (*Installation, error) {
	i := &Installation{cfg.Spark.Old, side, cfg.Spark.New}
	if side == New {
		i.Installation, i.other = i.other, i.Installation
	}
	if cfg.Path == "" {
		return nil, fmt.Errorf("there is no configuration in %s; run `sparklift init`, or name one with SPARKLIFT_CONFIG", strings.Join(config.InstalledPaths(), " or "))
	}
	if i.Home == "" {
		return nil, fmt.Errorf("%s names no home under [spark.%s]", cfg.Path, side)
	}
	if _, err := os.Stat(i.Bin("spark-submit")); err != nil {
		return nil, fmt.Errorf("%s: home under [spark.%s] is no Spark installation: %w", cfg.Path, side, err)
	}
	return i, nil
}

// Bin returns the path of one of the installation's programs.
func (i *Installation) Bin(name string) string { return filepath.Join(i.Home, "bin", name) }

// Java returns the program that runs the installation's JVMs.
func (i *Installation) Java() string {
	if home := i.Environment()["JAVA_HOME"]; home != "" {
		return filepath.Join(home, "bin", "java")
	}
	return "java"
}

// Release is what an installation's own files say about it.
type Release struct {
	Spark spark.Version
	// Scala is the binary version, such as "2.12".
	Scala string
}

// Release reads the installation's real versions from the name of its spark-core jar.
func (i *Installation) Release() (Release, error) { return releaseIn(i.Home) }

func releaseIn(home string) (Release, error) {
	entries, _ := os.ReadDir(filepath.Join(home, "jars")) // without the folder there is no such jar either
	for _, entry := range entries {
		if rest, isCore := strings.CutPrefix(entry.Name(), "spark-core_"); isCore {
			scala, version, _ := strings.Cut(rest, "-")
			if parsed, ok := leadingVersion(version); ok {
				return Release{parsed, scala}, nil
			}
		}
	}
	return Release{}, fmt.Errorf("cannot tell which Spark %s is: it has no jars/spark-core_*.jar", home)
}

// leadingVersion reads the Spark version at the start of a vendor's, such as 2.4.7.7.1.7.0-551 or 3.5.1-amzn-0.
func leadingVersion(text string) (spark.Version, bool) {
	parts := strings.FieldsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
	version, err := spark.ParseVersion(strings.Join(parts[:min(3, len(parts))], "."))
	return version, err == nil
}

// MigrationOf returns the move between the two installations. Where one does not tell its version, the configuration does.
func MigrationOf(cfg *config.Config) spark.Migration {
	from, _ := releaseIn(cfg.Spark.Old.Home)
	to, _ := releaseIn(cfg.Spark.New.Home)
	usual := spark.DefaultMigration()
	return spark.Migration{From: cmp.Or(from.Spark, cfg.From.Version, usual.From), To: cmp.Or(to.Spark, cfg.To.Version, usual.To)}
}
