package cli

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"sparklift/jarmap"
)

func jarCommand() *cli.Command {
	return &cli.Command{
		Name: "jar", Usage: "map and check jars",
		Subcommands: []*cli.Command{{
			Name: "map", Usage: "name a jar's equivalent for the new Spark", ArgsUsage: "JAR...",
			Flags: append(versionFlags(), configFlag()), Action: runJarMap,
		}},
	}
}

func runJarMap(c *cli.Context) error {
	cfg, err := installedConfig(c.String("config"))
	if err != nil {
		return err
	}
	migration, err := requestedMigration(c, cfg)
	if err != nil {
		return err
	}
	for _, jar := range c.Args().Slice() {
		mapped, err := jarmap.MapPath(jar, migration.To)
		if err != nil {
			return err
		}
		fmt.Println(mapped)
	}
	return nil
}
