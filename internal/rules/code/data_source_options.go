package code

import (
	"strings"

	"sparklift/internal/lint"
	"sparklift/internal/syntax"
)

// sourceCall is a read or write, from spark.read or df.write to the call that starts it.
type sourceCall struct {
	// call is the last one, such as load, csv or saveAsTable.
	call   *syntax.Node
	format string
	// options maps lower-case names to their values; schema and mode count as options.
	options map[string]*syntax.Node
}

const fileFormats = "csv json parquet orc text textFile"

// sourceCalls returns the chains that end in one of the given methods of a reader or writer.
func sourceCalls(p *lint.Pass, owner, methods string) (found []sourceCall) {
	for _, call := range callsOf(p, 0, owner, strings.Fields(methods)...) {
		s := sourceCall{call: call, options: map[string]*syntax.Node{}}
		if syntax.IsOneOf(call.Target.Name, fileFormats) {
			s.format = call.Target.Name
		}
		for link := call; link.Is(syntax.Call); link = p.File.ValueOf(link.Target.Target) {
			s.read(p, link)
		}
		found = append(found, s)
	}
	return found
}

// read takes what one call sets. It goes backwards, and the last setting wins.
func (s *sourceCall) read(p *lint.Pass, link *syntax.Node) {
	set := func(name string, value *syntax.Node) {
		if name = strings.ToLower(name); s.options[name] == nil {
			s.options[name] = value
		}
	}
	text, _, _ := p.File.PlainString(link.Arg(0, "key"))
	switch method := link.Target.Name; {
	case method == "option":
		set(text, link.Arg(1, "value"))
	case method == "schema" || method == "mode":
		set(method, link.Arg(0, ""))
	case method == "format" && s.format == "":
		s.format = strings.TrimPrefix(strings.ToLower(text), "com.databricks.spark.")
	}
	for _, arg := range link.Args {
		if arg.Is(syntax.NamedArg) {
			set(arg.Name, arg.Value)
		} else if link.Target.Name == "options" {
			for _, entry := range p.File.ValueOf(arg).Args {
				if name, _, ok := p.File.PlainString(entry.Target); ok && entry.Name == "->" {
					set(name, entry.Value)
				}
			}
		}
	}
	if format, _, ok := p.File.PlainString(s.options["format"]); ok && s.format == "" {
		s.format = strings.ToLower(format)
	}
}

// isOn reports whether an option is written as true.
func (s sourceCall) isOn(p *lint.Pass, option string) bool {
	value := p.File.ValueOf(s.options[option])
	return value.Is(syntax.Constant) && strings.EqualFold(value.Name, "true") || isString(p, value, "true")
}

// hasMode takes the name of a mode in lower case, and knows it as a string and as a SaveMode.
func (s sourceCall) hasMode(p *lint.Pass, name string) bool {
	mode := p.File.ValueOf(s.options["mode"])
	return isString(p, mode, name) || mode != nil && mode.Name == strings.ToUpper(name[:1])+name[1:]
}
