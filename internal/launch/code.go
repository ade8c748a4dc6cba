package launch

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/spark"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/form"
)

// codeReader finds the settings in Scala, Java and Python. Its spans are places, which also say the file.
type codeReader struct {
	*syntax.File
	// target is the Spark that is to run the code.
	target spark.Version
}

// InCode returns the settings of a program, and those that other files make with its constants as keys.
func InCode(f *syntax.File, target spark.Version) []Setting {
	r := codeReader{f, target}
	settings := withRequests(f, slices.Concat(r.ownSettings(), optionsInStrings(f)))
	for _, literal := range r.keyLiterals() {
		if constant := constantHolding(literal); constant != nil {
			settings = append(settings, r.settingsElsewhere(constant)...)
		}
	}
	return settings
}

// ownSettings returns what the file's calls and collections set.
func (r codeReader) ownSettings() []Setting {
	return syntax.Memo(r.File, "settings", func() []Setting {
		var settings []Setting
		for _, key := range r.keyExpressions() {
			if s, ok := r.pairOf(key); ok {
				settings = append(settings, s)
			}
		}
		return grouped(append(settings, r.masters()...))
	})
}

// pairOf reads the setting whose key an expression gives, if that stands with a value.
func (r codeReader) pairOf(key *syntax.Node) (Setting, bool) {
	s := r.withKey(key)
	if key = key.Outer(); key.Parent.Is(syntax.NamedArg) {
		key = key.Parent
	}
	if setter, value := r.setterInHelper(key); setter != nil {
		s.Doubtful, s.Live = true, r.isOnRunningSession(setter.Target)
		return r.withNode(s, value, false), true
	}
	if pair := key.Parent; pair.Is(syntax.Call) && len(pair.Args) == 2 && pair.Args[0] == key {
		return r.setterOf(s, pair)
	}
	value := valueBeside(key)
	if value == nil {
		return s, false
	}
	s = r.withNode(s, value, false)
	entry := key.Parent.Outer()
	s.setter = r.setterTaking(entry.Parent)
	s.Doubtful = s.setter == nil || !isSurelySparks(r.TypeOf(s.setter.Target.Target))
	if s.setter == nil {
		s.setter = r.setterInLoopOver(entry.Parent) // which may skip or change an entry, so the doubt stays
		s.Live = s.setter != nil && r.isOnRunningSession(s.setter.Target)
	}
	if entries := itemsOf(entry.Parent); !entry.Is(syntax.Call) && isCollection(entry.Parent) {
		if len(entries) > 1 && r.IsPlain(value) {
			s.Remove = func() []edit.Edit { return r.placed(r.RemoveItem(entries, entry)) }
		}
		if s.isWrittenIn(entry) {
			s.AddDeployMode = func(mode string) edit.Edit {
				return edit.Insert(entry.End, ", "+s.copyWithDeployMode(r.Text, entry.Span, mode))
			}
		}
	}
	return s, !strings.HasPrefix(s.Value, "spark.") // two keys are a table of names
}

// isWrittenIn reports whether the key and the value are both literals within a node of the file that is checked.
func (s Setting) isWrittenIn(n *syntax.Node) bool {
	return n.Contains(s.KeyAt) && n.Contains(s.ValueAt)
}

// valueBeside returns the value that a key has in a map, a tuple or an assignment, or nil.
func valueBeside(key *syntax.Node) *syntax.Node {
	switch pair := key.Parent; {
	case pair.Is(syntax.Call) && syntax.IsOneOf(pair.Target.Name, "of entry"):
		if i := slices.Index(pair.Args, key); i%2 == 0 && i+1 < len(pair.Args) {
			return pair.Args[i+1]
		}
	case pair.Is(syntax.Index) && pair.IsAssigned() && pair.Target != key:
		return pair.Parent.Value
	case pair.Is(syntax.Binary) && syntax.IsOneOf(pair.Name, "-> →") && pair.Target == key:
		return pair.Value
	case pair.IsForm(form.Tuple, form.TupleExpression, form.Pair):
		if parts := itemsOf(pair); len(parts) == 2 && parts[0] == key {
			return parts[1]
		}
	}
	return nil
}

// itemsOf returns what stands between the brackets of a call, a list or a dictionary.
func itemsOf(n *syntax.Node) []*syntax.Node {
	if len(n.Args) > 0 {
		return n.Args
	}
	return n.Body
}

func isCollection(n *syntax.Node) bool {
	return n.IsForm(form.Dictionary, form.List) || n.Is(syntax.Call) && syntax.IsOneOf(n.Target.Name, "Map Seq List Array")
}

func isSurelySparks(receiver syntax.Type) bool { return receiver.IsSpark() && !receiver.Guessed }

// setterOf reads a call with a key and a value.
func (r codeReader) setterOf(s Setting, call *syntax.Node) (Setting, bool) {
	method, value := call.Target, call.Arg(1, "value")
	if method == nil || value == nil {
		return s, false
	}
	receiver, onRuntimeConfig := r.TypeOf(method.Target), r.isRuntimeConfig(method.Target)
	chains := false // the call gives its receiver back
	switch method.Name {
	case "set", "setIfMissing", "config", "setConf", "setSystemProperty":
		if isProjectsOwn := receiver.Class != nil && len(receiver.Class.Args) == 0; isProjectsOwn {
			return s, false
		}
		s.Doubtful, s.setter = !isSurelySparks(receiver), call
		returnsNothing := onRuntimeConfig || method.Name == "setSystemProperty" || receiver.Is("SQLContext")
		chains = !returnsNothing && (receiver.IsSpark() || !receiver.Known())
	case "setProperty", "put", "putIfAbsent", "setdefault", "of", "singletonMap":
		if s.Doubtful = method.Dotted() != "System.setProperty"; !s.Doubtful {
			s.setter = call
		}
	default:
		return s, false
	}
	s.Live = r.isOnRunningSession(method)
	// The others turn Python's False into "False", which Spark does not take for "false".
	lowersBooleans := onRuntimeConfig || method.Name == "config" && r.target.AtLeast(spark.V(3, 4))
	s = r.withNode(s, value, !lowersBooleans)
	if !method.Is(syntax.Select) || call.Has(syntax.Infix) {
		return s, true
	}
	if r.IsPlain(value) && !syntax.IsOneOf(method.Name, "of singletonMap") {
		s.Remove = func() []edit.Edit { return r.placed(r.removeCall(call, chains)...) }
	}
	if chains && s.isWrittenIn(call) {
		s.AddDeployMode = func(mode string) edit.Edit {
			return edit.Insert(call.End, "."+s.copyWithDeployMode(r.Text, edit.Span{Start: method.NameSpan.Start, End: call.End}, mode))
		}
	}
	return s, true
}

func (r codeReader) isOnRunningSession(setter *syntax.Node) bool {
	receiver := r.TypeOf(setter.Target)
	onSession := r.isRuntimeConfig(setter.Target) && (receiver.Known() || isSessionName(setter.Target.Callee().Target))
	return setter.Name == "set" && onSession || setter.Name == "setConf" && receiver.Is("SQLContext")
}

func (r codeReader) isRuntimeConfig(n *syntax.Node) bool {
	if t := r.TypeOf(n); t.Known() {
		return t.Is("RuntimeConfig")
	}
	return n.Callee().Is(syntax.Select) && n.Callee().Name == "conf"
}

// isSessionName knows a session by its name, since "conf" alone may be a field that holds a SparkConf.
func isSessionName(n *syntax.Node) bool {
	name := strings.ToLower(n.Callee().Name)
	return name == "spark" || name == "ss" || strings.HasSuffix(name, "session")
}

// withNode fills in the value that an expression holds.
func (r codeReader) withNode(s Setting, written *syntax.Node, keepsCase bool) Setting {
	switch value := r.ConstantOf(written); value.Kind {
	case syntax.String:
		home := value.File()
		s = s.withValue(home.Text, r.LiteralOf(value).Content)
		s.ValueAt, s.quote = home.Place(s.ValueAt), ""
		s.Assumed = s.Assumed || r.isShared(written)
	case syntax.Constant, syntax.Number:
		if s.Value, s.ValueAt = value.Name, written.Place(); !keepsCase {
			s.Value = strings.ToLower(s.Value)
		}
	default:
		s.Computed = true
	}
	return s
}

// placed turns edits of the reader's file into ones that say so.
func (r codeReader) placed(edits ...edit.Edit) []edit.Edit {
	for i := range edits {
		edits[i].Span = r.Place(edits[i].Span)
	}
	return edits
}

// masters returns the calls that take a master or a deploy mode without naming its key.
func (r codeReader) masters() (settings []Setting) {
	contexts := []string{"SparkContext", "JavaSparkContext", "StreamingContext", "JavaStreamingContext"}
	for _, name := range r.References(append(contexts, "setMaster", "master", "setDeployMode")...) {
		call := name.CallOf()
		argument := call.Arg(0, "master")
		if argument == nil {
			continue
		}
		isConstructor, receiver := strings.HasSuffix(name.Name, "Context"), r.TypeOf(name.Target)
		if isConstructor {
			receiver = r.TypeOf(name)
		}
		if receiver.Class != nil || receiver.Known() && !receiver.IsSpark() {
			continue
		}
		s := r.withNode(Setting{Key: MasterKey, Doubtful: !isSurelySparks(receiver)}, argument, true)
		if name.Name == "setDeployMode" {
			s.Key = DeployModeKey
		}
		if !isConstructor && !call.Has(syntax.Infix) && name.Is(syntax.Select) {
			s.AddDeployMode = func(mode string) edit.Edit { return edit.Insert(call.Place().End, r.deployModeCall(call, mode)) }
		}
		settings = append(settings, s)
	}
	return settings
}

// deployModeCall spells the link that follows a call of master or setMaster in its chain, with that call's quotes.
func (r codeReader) deployModeCall(call *syntax.Node, mode string) string {
	method, setter := call.Target, `.set("`+DeployModeKey+`", `
	switch {
	case method.Name == "master":
		setter = `.config("` + DeployModeKey + `", `
	case r.TypeOf(method.Target).Is("SparkLauncher") || strings.Contains(r.Source(method), "auncher"):
		setter = ".setDeployMode("
	}
	return strings.ReplaceAll(setter+`"`+mode+`")`, `"`, r.quoteOf(r.ConstantOf(call.Arg(0, "master"))))
}

// quoteOf returns the quotation mark of a literal.
func (r codeReader) quoteOf(literal *syntax.Node) string {
	return cmp.Or(r.LiteralOf(literal).Quote, `"`)[:1]
}

// optionsInStrings returns the options of the command lines that a program holds as strings, or as lists of them.
func optionsInStrings(f *syntax.File) []Setting {
	r, listsRead := &commandReader{text: f.Text}, map[*syntax.Node]bool{}
	for _, n := range f.All(syntax.String) {
		content := f.LiteralOf(n).Content
		switch text := f.Text[content.Start:content.End]; {
		case !bytes.Contains(text, []byte("--")) || isKey(text) || isProse(n):
		case bytes.ContainsAny(text, " \n"):
			line := edit.LineAt(f.Text, n.Start)
			r.readString(content, !namesOwnArguments(f.Text[line.Start:line.End]))
		case !listsRead[n.Parent]:
			listsRead[n.Parent] = true
			line := commandLine{open: true, doubtful: true, list: itemsOf(n.Parent)}
			for _, item := range line.list {
				line.words = append(line.words, item.Span)
			}
			r.read(line)
		}
	}
	return grouped(r.settings)
}
