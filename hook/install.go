package hook

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"sparklift/internal/edit"
	"sparklift/internal/process"
)

const (
	marker = "# Written by `sparklift hook install`; `sparklift hook uninstall` takes it out."
	// keptSuffix marks the hook that was there before.
	keptSuffix = ".before-sparklift"
)

// script runs the kept hook first, since it may change what is staged. Hook managers
// find their work by the name in $0, so a shell script gets to keep it.
const script = `#!/bin/sh
%s
kept="$(dirname "$0")/pre-commit%s"
if [ -x "$kept" ]; then
  case $(head -n 1 "$kept") in
    '#!/bin/sh' | '#!/usr/bin/env sh') sh -c "$(cat "$kept")" "$0" "$@" ;;
    '#!/bin/bash' | '#!/usr/bin/env bash') bash -c "$(cat "$kept")" "$0" "$@" ;;
    *) "$kept" "$@" ;;
  esac || exit
fi
sparklift=%s
[ -x "$sparklift" ] || sparklift=$(command -v sparklift) || {
  echo "sparklift is not on PATH. Install it, or skip this check once with: git commit --no-verify" >&2
  exit 1
}
exec "$sparklift" hook run
`

// HookPath returns the file that git runs before a commit.
func (r *Repository) HookPath() string { return filepath.Join(r.hooksDir, "pre-commit") }

func scriptFor(binary string) []byte {
	return fmt.Appendf(nil, script, marker, keptSuffix, process.ShellWords(binary))
}

// Install makes git run the sparklift at binary before each commit, after any hook that is there.
func (r *Repository) Install(binary string) error {
	path := r.HookPath()
	if err := os.MkdirAll(r.hooksDir, 0o777); err != nil {
		return err
	}
	if exists(path) && !isOurs(path) {
		if exists(path + keptSuffix) {
			return fmt.Errorf("%s was replaced after sparklift kept the one before it as %s; remove the one that you no longer want", path, path+keptSuffix)
		}
		if err := os.Rename(path, path+keptSuffix); err != nil {
			return err
		}
	}
	return renameio.WriteFile(path, scriptFor(binary), 0o755, renameio.WithTempDir(r.hooksDir), renameio.IgnoreUmask())
}

// Uninstall takes the hook out and puts back the one that was there. It reports whether there was one to take out.
func (r *Repository) Uninstall() (bool, error) {
	path := r.HookPath()
	if !isOurs(path) {
		return false, nil
	}
	err := os.Rename(path+keptSuffix, path)
	if errors.Is(err, fs.ErrNotExist) {
		err = os.Remove(path)
	}
	return true, err
}

// PlanInstall shows what Install would do. The plan is not for applying: it knows no modes or links.
func (r *Repository) PlanInstall(binary string, plan *edit.Plan) error {
	path := r.HookPath()
	var keep error
	if exists(path) && !isOurs(path) {
		keep = plan.Write(path+keptSuffix, contentOf(path+keptSuffix), contentOf(path))
	}
	return errors.Join(keep, plan.Write(path, contentOf(path), scriptFor(binary)))
}

// PlanUninstall shows what Uninstall would do.
func (r *Repository) PlanUninstall(plan *edit.Plan) error {
	path := r.HookPath()
	if !isOurs(path) {
		return nil
	}
	kept := contentOf(path + keptSuffix)
	return errors.Join(plan.Write(path, contentOf(path), kept), plan.Write(path+keptSuffix, kept, nil))
}

func contentOf(path string) []byte {
	data, _ := os.ReadFile(path) // nil stands for no file
	return data
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isOurs(path string) bool { return bytes.Contains(contentOf(path), []byte(marker)) }
