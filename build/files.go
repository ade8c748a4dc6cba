package build

import (
	"path/filepath"
	"slices"
	"strings"
)

// toolOf tells by its name which tool may read a file.
func toolOf(path string) Tool { return toolByName(usualSpelling(path)) }

// toolByName is toolOf on a file system that tells letter cases apart.
func toolByName(path string) Tool {
	dir, name := filepath.Split(filepath.ToSlash(path))
	folder, extension := filepath.Base(dir), filepath.Ext(name)
	inSbtMetaBuild := folder == "project" && (extension == ".scala" || name == "build.properties") && !strings.Contains(dir, "src/main/")
	isGradleScript := extension == ".gradle" || strings.HasSuffix(name, ".gradle.kts")
	inBuildSrc := (extension == ".kt" || extension == ".groovy") && strings.Contains(dir, "buildSrc/")
	switch {
	case name == "pom.xml":
		return Maven
	case extension == ".sbt", inSbtMetaBuild:
		return Sbt
	case isGradleScript, inBuildSrc, name == "gradle.properties", strings.HasSuffix(name, ".versions.toml"):
		return Gradle
	case name == "setup.py", name == "setup.cfg", name == "pyproject.toml", name == "Pipfile",
		name == ".python-version", name == "runtime.txt":
		return Python
	case listsRequirements(folder, strings.ToLower(name)):
		return Python
	}
	return ""
}

// listsRequirements knows pip's and conda's files by their names in lower case.
func listsRequirements(folder, name string) bool {
	switch filepath.Ext(name) {
	case ".txt", ".in", ".pip":
		isShortened := strings.HasSuffix(name, "require.txt") || strings.HasSuffix(name, "reqs.txt")
		return folder == "requirements" || strings.Contains(name, "requirement") || strings.HasPrefix(name, "constraints") || isShortened
	case ".yml", ".yaml":
		isConda := strings.Contains(name, "conda") && !strings.Contains(name, "lock")
		return isConda || strings.Contains(name, "environment") || strings.HasPrefix(name, "env")
	}
	return false
}

// IsBuildFile reports whether a file may declare Spark or Scala.
func IsBuildFile(path string) bool { return toolOf(path) != "" }

// Reads reports whether a file is part of a build, or is a lock file.
func Reads(path string) bool { return IsBuildFile(path) || lockCommand(path) != "" }

// lockCommand returns what writes a lock file anew, or "" for any other file.
func lockCommand(path string) string {
	switch name := filepath.Base(path); name {
	case "Pipfile.lock":
		return "pipenv lock"
	case "poetry.lock", "uv.lock", "pdm.lock":
		return strings.Replace(name, ".", " ", 1)
	case "conda-lock.yml":
		return "conda-lock"
	case "build.sbt.lock":
		return "sbt dependencyLockWrite"
	}
	if filepath.Ext(path) == ".lockfile" {
		return "gradle dependencies --write-locks"
	}
	return ""
}

// inGeneratedOrTestFolder knows the folders whose build files are output, templates or test data.
func inGeneratedOrTestFolder(relative string) bool {
	relative = "/" + filepath.ToSlash(relative)
	folders := []string{
		"/target/", "/META-INF/", "/archetype-resources/", "/src/main/resources/", "/src/test/", "/sbt-test/", "/.gradle/", "/.tox/",
	}
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.Contains(relative, folder) })
}

// entryPoints are the files by which a folder is seen to hold a build.
var entryPoints = [...]string{
	"build.sbt", "project/Build.scala", "pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts",
	"pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "Pipfile", "environment.yml", "environment.yaml",
}
