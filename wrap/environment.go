package wrap

import (
	"maps"
	"slices"
	"strings"

	"sparklift/internal/config"
)

// Environment returns inherited with the installation's own values. With
// dropInherited, what the caller set up for another Spark goes too.
func Environment(installation config.Installation, inherited []string, dropInherited bool) []string {
	own := map[string]string{
		"SPARK_HOME": installation.Home, "JAVA_HOME": installation.JavaHome, "SPARK_CONF_DIR": installation.ConfDir,
		"PYSPARK_PYTHON": installation.Python, "PYSPARK_DRIVER_PYTHON": installation.Python,
		"SPARK_ENV_LOADED": "", "SPARK_DIST_CLASSPATH": "",
	}
	maps.Copy(own, installation.Env)
	environment := slices.DeleteFunc(slices.Clone(inherited), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		value, isOwn := own[name]
		return isOwn && (value != "" || dropInherited)
	})
	for _, name := range slices.Sorted(maps.Keys(own)) {
		if own[name] != "" {
			environment = append(environment, name+"="+own[name])
		}
	}
	return environment
}
