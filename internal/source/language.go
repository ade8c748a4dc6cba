// Package source finds the files to check, and maps text embedded in them back to their bytes.
package source

import (
	"path/filepath"
	"strings"
)

// Language is a set of the kinds of text that rules read.
type Language uint16

// The languages. A file has one; a rule may read several.
const (
	Scala Language = 1 << iota
	Java
	Python
	SQL
	Shell
	// Properties is spark-defaults.conf and the files like it.
	Properties
	// Jupyter is a notebook, whose cells are in the other languages.
	Jupyter

	JVM  = Scala | Java
	Code = Scala | Java | Python
)

// In reports whether the language is one of set.
func (l Language) In(set Language) bool { return l&set != 0 }

// LanguageOf tells a file's language by its name, and returns zero for a file that no rule reads.
func LanguageOf(path string) Language {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".scala", ".sc":
		return Scala
	case ".java":
		return Java
	case ".py":
		return Python
	case ".sql", ".hql":
		return SQL
	case ".sh", ".bash", ".ksh":
		return Shell
	case ".properties", ".conf":
		return Properties
	case ".ipynb":
		return Jupyter
	}
	return 0
}
