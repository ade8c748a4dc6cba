package syntax

import (
	"cmp"
	"strings"

	"sparklift/internal/source"
)

// The little that inference knows of the standard libraries: strings, numbers and what collections hold.

const (
	javaLangTypes = "String Long Double Float Boolean Short Byte Integer Character Object Iterable Exception Throwable"
	scalaTypes    = "Unit Seq List Array Vector Set Map Option Some Iterator Iterable IndexedSeq Range Serializable App AnyRef Console"
	// scalaPackages are those that code names without "scala.".
	scalaPackages = "collection concurrent"
	collections   = "Seq List Array Vector Set Option Some Iterator Iterable IndexedSeq Range " +
		"ArrayBuffer ListBuffer Buffer ArrayList LinkedList Collection Optional Try"
	// elementFunctions call their argument with each element.
	elementFunctions = "map flatMap foreach forEach filter filterNot withFilter find exists forall count " +
		"sortBy groupBy maxBy minBy reduce reduceLeft collect takeWhile dropWhile partition ifPresent"
	// sameElements give a collection of the receiver's elements.
	sameElements = "filter filterNot withFilter find take drop tail init reverse sorted sortBy sortWith distinct slice takeWhile dropWhile " +
		"toList toSeq toArray toVector toIterator toSet iterator par view headOption lastOption stream subList asScala asJava"
	// otherElements give a collection of something else.
	otherElements = "flatMap flatten zip zipWithIndex grouped sliding"
	oneElement    = "head last get apply getOrElse reduce reduceLeft next maxBy minBy orNull pop"
)

// IsOneOf reports whether word is among words, which single blanks separate.
func IsOneOf(word, words string) bool {
	for start := 0; start+len(word) <= len(words); start++ {
		startsWord := word != "" && words[start] == word[0] && (start == 0 || words[start-1] == ' ')
		if end := start + len(word); startsWord && (end == len(words) || words[end] == ' ') && words[start:end] == word {
			return !strings.Contains(word, " ")
		}
	}
	return false
}

// predefinedType qualifies the names that need no import.
func (f *File) predefinedType(name string) string {
	switch {
	case f.Language == source.Python && name == "str":
		return StringType
	case f.Language == source.Python:
	case IsOneOf(name, javaLangTypes) && (f.Language == source.Java || name != "Iterable"):
		return "java.lang." + name
	case name == "Int" || name == "int":
		return "java.lang.Integer"
	case f.Language == source.Java && IsOneOf(name, "long double float boolean short byte"):
		return "java.lang." + strings.ToUpper(name[:1]) + name[1:]
	case name == "void":
		return UnitType
	case f.Language == source.Scala && IsOneOf(name, scalaTypes):
		return "scala." + name
	}
	return ""
}

// isLibraryType knows the types that rules look for behind a wildcard import, and that the index lacks.
func isLibraryType(qualified string) bool {
	name := lastName(qualified)
	switch parentName(qualified) {
	case "scala.collection":
		return IsOneOf(name, "mutable immutable Seq IndexedSeq")
	case "scala.collection.mutable":
		return IsOneOf(name, "ArrayBuffer ListBuffer Buffer Queue Stack WrappedArray Seq IndexedSeq Map HashMap Set HashSet")
	case "scala.concurrent":
		return name == "Future"
	case "breeze.linalg":
		return IsOneOf(name, "DenseVector DenseMatrix SparseVector CSCMatrix")
	case "java.util":
		return IsOneOf(name, "List ArrayList LinkedList Arrays Collections Iterator Properties")
	case "java.util.concurrent":
		return name == "TimeoutException"
	}
	return false
}

func isCollection(t Type) bool {
	return (strings.HasPrefix(t.Name, "scala.") || strings.HasPrefix(t.Name, "java.")) &&
		IsOneOf(lastName(t.Name), collections)
}

func elementOf(t Type) Type {
	if !isCollection(t) {
		return Type{}
	}
	return t.Arg(0).guessedIf(t.Guessed)
}

// constructed returns the value that calling a class or a collection's companion gives.
func (f *File) constructed(class Type, call *Node) Type {
	switch {
	case class.Name == "java.util.Arrays.asList" || class.Name == "java.util.Collections.singletonList":
		class = Type{Name: "java.util.List"}
	case strings.HasPrefix(class.Name, "breeze.linalg.") && isLibraryType(parentName(class.Name)),
		strings.HasSuffix(class.Name, ".empty"), strings.HasSuffix(class.Name, ".fill"):
		class.Name = parentName(class.Name) // a factory, such as DenseVector.zeros
	}
	if isCollection(class) && len(class.Args) == 0 {
		class.Args = []Type{f.commonType(call.Args[:min(len(call.Args), 3)]).instance()}
	}
	return class.instance()
}

func (f *File) typeOfCollectionMember(owner Type, name string, ref *Node) Type {
	call := ref.CallOf()
	switch index, isField := tupleIndex(name); {
	case isField && strings.HasPrefix(owner.Name, "scala.Tuple"):
		return owner.Arg(index).guessedIf(owner.Guessed)
	case name == "asInstanceOf" && len(ref.TypeArgs) == 1:
		return f.TypeOf(ref.TypeArgs[0]).instance()
	case IsOneOf(name, "toString toLowerCase toUpperCase trim mkString stripMargin substring getString"),
		owner.Name == StringType && IsOneOf(name, "format replace replaceAll lower upper strip"):
		return Type{Name: StringType}
	case IsOneOf(name, "toInt toLong toDouble"):
		return Type{Name: f.predefinedType(name[2:])}
	case owner.Name == "java.lang.Integer" && IsOneOf(name, "to until"):
		return Type{Name: "scala.Range", Args: []Type{owner}}
	case owner.Name == StringType && name == "length":
		return Type{Name: "java.lang.Integer"}
	case owner.Name == StringType && name == "split":
		return Type{Name: "scala.Array", Args: []Type{owner}}
	case name == "map" && call != nil && len(call.Args) == 1 && f.Language == source.Scala && (isCollection(owner) || !owner.Known()):
		// Whatever the receiver is, its elements are now what the function gives.
		return Type{Name: cmp.Or(owner.Name, collection), Args: []Type{{resultOf: call.Args[0]}}, Guessed: owner.Guessed && owner.Known()}
	case name == "toMap" && f.Language == source.Scala:
		return Type{Name: "scala.Map"}
	case name == "groupBy" && isCollection(owner):
		return Type{Name: "scala.Map", Args: []Type{{}, owner}}
	case owner.Name == "scala.Map" && IsOneOf(name, "filter filterNot filterKeys updated"):
		return owner.instance()
	case owner.Name == "scala.Map" && IsOneOf(name, "mapValues transform"):
		return Type{Name: owner.Name, Guessed: owner.Guessed}
	case !isCollection(owner):
	case IsOneOf(name, otherElements) && f.Language == source.Scala:
		return Type{Name: collection, Guessed: owner.Guessed}
	case IsOneOf(name, oneElement):
		return elementOf(owner)
	case IsOneOf(name, sameElements):
		if strings.HasPrefix(name, "to") || IsOneOf(name, "iterator par view find headOption lastOption stream asScala asJava") {
			owner.Name = collection
		}
		return owner
	}
	return Type{}
}

// isCollectionPackage tells scala.collection from a variable of that name, by the member that is asked of it.
func isCollectionPackage(ref *Node) bool {
	return ref.Name == "collection" && IsOneOf(ref.Selected().Name, "mutable Seq breakOut JavaConversions")
}
