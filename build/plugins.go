package build

import (
	"errors"
	"io/fs"
	"path/filepath"

	"sparklift/internal/edit"
)

// Plugins plans to add scalafix and the Spark rules to the sbt build in dir, or to remove them.
func Plugins(dir string, remove bool, plan *edit.Plan) error {
	for name, content := range map[string]string{
		"project/sparklift.sbt": `addSbtPlugin("ch.epfl.scala" % "sbt-scalafix" % "0.10.4")` + "\n",
		"sparklift.sbt": `ThisBuild / semanticdbEnabled := true
ThisBuild / semanticdbVersion := scalafixSemanticdb.revision
ThisBuild / scalafixDependencies += "com.holdenkarau" % "spark-scalafix-rules-2.4.8_2.12" % "0.1.15"
`,
	} {
		path := filepath.Join(dir, name)
		before, err := plan.Read(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		after := []byte(content)
		if remove {
			after = nil
		}
		if before == nil || string(before) == content {
			if err := plan.Write(path, before, after); err != nil {
				return err
			}
		}
	}
	return nil
}
