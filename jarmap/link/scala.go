package link

import (
	"strings"

	"sparklift/internal/classfile"
)

// scalaSigns collects what the classes that a class names say about the Scala that built it.
type scalaSigns struct{ usesScala, before212, before213, since213 bool }

func (s *scalaSigns) add(class string) {
	rest, isScala := strings.CutPrefix(class, "scala/")
	if !isScala {
		return
	}
	s.usesScala = true
	switch rest {
	case "Serializable", "collection/TraversableOnce", "collection/GenTraversableOnce", "collection/TraversableLike",
		"collection/generic/CanBuildFrom", "collection/mutable/WrappedArray", "collection/mutable/ArrayOps", "Predef$$less$colon$less":
		s.before213 = true
	case "collection/IterableOnce", "collection/IterableOnceOps", "collection/IterableOps", "collection/ArrayOps$",
		"collection/StringOps$", "collection/immutable/ArraySeq", "runtime/ModuleSerializationProxy", "$less$colon$less":
		s.since213 = true
	default:
		s.before212 = s.before212 || strings.HasSuffix(rest, "$class") // where traits kept their code
	}
}

// version returns the binary version of the Scala that built the class, or "" if none did or the class does not show which.
// A class that uses nothing of scala.* runs on any, or brings a relocated Scala of its own.
func (s *scalaSigns) version(file *classfile.Class) string {
	const java8, pickle213 = 52, 2
	pickle := file.Attributes.Find("ScalaSig")
	switch {
	case !s.usesScala || pickle == nil && file.Attributes.Find("Scala") == nil:
		return ""
	case file.Major < java8 || s.before212:
		return "2.11"
	case s.since213 || len(pickle) > 1 && pickle[1] >= pickle213:
		return "2.13"
	case s.before213 || len(pickle) > 1:
		return "2.12"
	}
	return ""
}
