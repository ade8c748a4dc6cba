package wrap

import (
	"maps"
	"os"
	"slices"
	"strings"
)

// Environment maps variables to their values.
type Environment map[string]string

func inherited() Environment {
	env := Environment{}
	for _, variable := range slices.Backward(os.Environ()) { // of a repeated name, programs read the first
		name, value, _ := strings.Cut(variable, "=")
		env[name] = value
	}
	return env
}

// List returns the environment as a process takes it.
func (e Environment) List() (list []string) {
	for _, name := range slices.Sorted(maps.Keys(e)) {
		list = append(list, name+"="+e[name])
	}
	return list
}

// Environment returns this process's environment with the installation's own values.
// The new Spark's holds nothing that was set up for the old one.
func (i *Installation) Environment() Environment {
	env := inherited()
	if i.Side == New {
		for _, name := range []string{"SPARK_CONF_DIR", "SPARK_ENV_LOADED", "SPARK_DIST_CLASSPATH", "JAVA_HOME", "PYSPARK_PYTHON", "PYSPARK_DRIVER_PYTHON"} {
			delete(env, name)
		}
	}
	for name, value := range map[string]string{
		"SPARK_HOME": i.Home, "JAVA_HOME": i.JavaHome, "SPARK_CONF_DIR": i.ConfDir, "PYSPARK_PYTHON": i.Python, "PYSPARK_DRIVER_PYTHON": i.Python,
	} {
		if value != "" {
			env[name] = value
		}
	}
	maps.Copy(env, i.Env)
	return env
}
