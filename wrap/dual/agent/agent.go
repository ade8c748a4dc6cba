// Package agent carries the Java agent that isolates a run, or watches production.
//
// Its source is in src; scripts/build-agent makes the jar.
package agent

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
)

//go:embed agent.jar
var jar []byte

// Classes of the jar that are named from outside.
const (
	PresenceListener = "sparklift.agent.Present"
	StorageTool      = "sparklift.agent.Storage"
)

// Install returns the path of the jar in dir. It is named by its content, so that an upgrade leaves running jobs theirs.
func Install(dir string) (string, error) {
	digest := sha256.Sum256(jar)
	path := filepath.Join(dir, fmt.Sprintf("sparklift-agent-%x.jar", digest[:6]))
	if strings.ContainsAny(path, "=:") {
		return "", fmt.Errorf("no JVM can load an agent from %s; choose a state_dir without a colon or an equals sign", dir)
	}
	if present, err := os.ReadFile(path); err == nil && bytes.Equal(present, jar) {
		return path, nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	return path, renameio.WriteFile(path, jar, 0o644)
}

// Option returns the JVM option that loads the jar at path. Each setting is name=value; Options.java reads them.
func Option(path string, settings ...string) string {
	return "-javaagent:" + path + "=" + base64.RawURLEncoding.EncodeToString([]byte(strings.Join(settings, "\n")))
}
