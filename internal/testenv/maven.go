package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// systemTrustStore holds the authorities that the machine trusts, which conda-forge's JDK does not read by itself.
const systemTrustStore = "/etc/ssl/certs/java/cacerts"

// MavenJar returns the jar of group:artifact:version[:classifier], without its dependencies. It is downloaded once.
func MavenJar(t T, coordinate string) string {
	parts := strings.Split(coordinate, ":")
	jar := filepath.Join(Cache(), "jars", parts[0], strings.Join(parts[1:], "-")+".jar")
	artifact := strings.Join(append(append(parts[:3:3], "jar"), parts[3:]...), ":")
	return download(t, jar, "", "dependency:copy", "-Dartifact="+artifact, "-DoutputDirectory=.")
}

// MavenJars returns the jar of group:artifact:version, and those that it needs to run.
func MavenJars(t T, coordinate string) []string {
	parts := strings.Split(coordinate, ":")
	folder := filepath.Join(Cache(), "jars", parts[0], strings.Join(parts[1:], "-"))
	pom := fmt.Sprintf(`<project><modelVersion>4.0.0</modelVersion><groupId>test</groupId><artifactId>test</artifactId><version>1</version>
		<dependencies><dependency><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version></dependency></dependencies></project>`,
		parts[0], parts[1], parts[2])
	download(t, folder, pom, "dependency:copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory="+filepath.Base(folder))
	jars, _ := filepath.Glob(filepath.Join(folder, "*.jar")) // the pattern is well formed
	return jars
}

// download runs Maven, unless the target exists. Maven must leave something of the target's name in its working folder.
func download(t T, target, pom string, args ...string) string {
	maven := Tool(t, "maven")
	if _, err := os.Stat(target); err == nil {
		return target
	}
	require(t, os.MkdirAll(filepath.Dir(target), 0o777))
	// Another test may be downloading it too, so it gets its name only when it is whole.
	dir, err := os.MkdirTemp(filepath.Dir(target), "download-")
	if err == nil && pom != "" {
		err = os.WriteFile(filepath.Join(dir, "pom.xml"), []byte(pom), 0o600)
	}
	require(t, err)
	defer os.RemoveAll(dir)
	cmd := exec.Command(filepath.Join(maven, "bin", "mvn"), append([]string{"--quiet", "--batch-mode"}, args...)...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "PATH="+filepath.Join(maven, "bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
	if _, err := os.Stat(systemTrustStore); err == nil {
		cmd.Env = append(cmd.Env, "MAVEN_OPTS=-Djavax.net.ssl.trustStore="+systemTrustStore)
	}
	Succeed(t, cmd)
	if err := os.Rename(filepath.Join(dir, filepath.Base(target)), target); err != nil && !os.IsExist(err) {
		t.Fatal(err)
	}
	return target
}

// BuildToolEnv returns the variables with which sbt, Maven and Gradle keep their downloads in the cache, and ask Maven Central alone.
func BuildToolEnv() map[string]string {
	dir, java := filepath.Join(Cache(), "builds"), QuickJVM
	if _, err := os.Stat(systemTrustStore); err == nil {
		java += " -Djavax.net.ssl.trustStore=" + systemTrustStore
	}
	repositories := filepath.Join(Root(), "internal", "testenv", "sbt-repositories")
	return map[string]string{
		"MAVEN_OPTS":       java + " -Dmaven.repo.local=" + filepath.Join(dir, "maven"),
		"GRADLE_USER_HOME": filepath.Join(dir, "gradle"),
		"GRADLE_OPTS":      java + " -Dorg.gradle.daemon=false",
		"COURSIER_CACHE":   filepath.Join(dir, "coursier"),
		"SBT_OPTS": java + " -Dsbt.override.build.repos=true -Dsbt.repository.config=" + repositories + " -Dsbt.server.autostart=false" +
			" -Dsbt.global.base=" + filepath.Join(dir, "sbt") +
			" -Dsbt.boot.directory=" + filepath.Join(dir, "sbt", "boot") + " -Dsbt.ivy.home=" + filepath.Join(dir, "ivy"),
	}
}
