package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// PythonWith returns a Python of its own name that has the given requirements from PyPI. They are installed once.
func PythonWith(t T, name string, requirements ...string) string {
	return SparkOf(t, "3.5").PythonWith(t, name, requirements...)
}

// PythonWith does the same from the installation's Python.
func (s Spark) PythonWith(t T, name string, requirements ...string) string {
	dir := filepath.Join(Cache(), "pypi-"+name)
	python, stamp, wanted := filepath.Join(dir, "bin", "python"), filepath.Join(dir, ".installed"), strings.Join(requirements, " ")
	if installed, _ := os.ReadFile(stamp); string(installed) == wanted {
		return python
	}
	Succeed(t, exec.Command(s.Python, "-m", "venv", "--clear", dir))
	Succeed(t, exec.Command(python, append([]string{"-m", "pip", "install", "--quiet"}, requirements...)...))
	require(t, os.WriteFile(stamp, []byte(wanted), 0o666))
	return python
}

// Schedulers returns a Python that has Airflow, Luigi and Dagster.
func Schedulers(t T) string {
	return PythonWith(t, "schedulers", "apache-airflow-providers-apache-spark==6.3.4", "luigi==3.8.1", "dagster-spark==0.29.27")
}
