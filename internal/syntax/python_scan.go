package syntax

import "strings"

// The Python reader follows the language references of 2.7 and of 3.13 at once.

func scanPython(s *scanner) {
	switch b := s.text[s.at]; {
	case b == '\n':
		s.pythonLineBreak()
	case b <= ' ':
		s.blanks()
	case isLetter(b):
		s.pythonName()
	case s.startsNumber():
		s.number(true)
	case s.bracket():
	case b == '#':
		s.lineComment()
	case b == '"' || b == '\'':
		s.pythonString(s.at)
	case s.sees("\\\n") || s.sees("\\\r\n"):
		s.escape()
	default:
		s.operator(isPythonOperator)
	}
}

func isPythonOperator(text string) bool {
	switch text {
	case "**", "//", "<<", ">>", "<=", ">=", "==", "!=", "<>", "->", ":=", "...",
		"+=", "-=", "*=", "/=", "%=", "@=", "&=", "|=", "^=", "**=", "//=", "<<=", ">>=":
		return true
	}
	return false
}

func (s *scanner) pythonLineBreak() {
	if len(s.open) > 0 && s.floor == 0 {
		// A statement cannot stand between brackets, so they were left open.
		line := strings.TrimLeft(s.text[s.at+1:], " \t")
		for _, keyword := range [...]string{"def ", "class ", "import ", "return "} {
			if strings.HasPrefix(line, keyword) {
				s.closeDownTo(0)
			}
		}
	}
	if len(s.open) > 0 {
		s.at++
		return
	}
	if s.lineStart < 0 {
		s.take(tokenNewline, 0)
	}
	s.at++
	s.lineStart = s.at
}

func (s *scanner) pythonName() {
	start := s.at
	switch name := s.letters(); name {
	case "and", "as", "assert", "break", "class", "continue", "def", "del", "elif", "else", "except", "finally", "for", "from",
		"global", "if", "import", "in", "is", "lambda", "not", "or", "pass", "raise", "return", "try", "while", "with", "yield":
		s.add(tokenKeyword, start)
	default:
		if quote := s.byteAt(s.at); (quote == '"' || quote == '\'') && len(name) <= 2 && strings.Trim(name, "rRbBuUfFtT") == "" {
			s.pythonString(start)
		} else {
			s.add(tokenName, start)
		}
	}
}

// pythonString scans a string whose prefix began at start.
func (s *scanner) pythonString(start int) {
	prefix, quote := s.text[start:s.at], s.text[s.at:s.at+1]
	if s.byteAt(s.at+1) == quote[0] && s.byteAt(s.at+2) == quote[0] {
		quote = s.text[s.at : s.at+3]
	}
	if !strings.ContainsAny(prefix, "fFtT") {
		s.quoted(tokenString, start, quote, `\`, s.escape)
		return
	}
	s.quoted(tokenString, start, quote, `\{`, func() {
		switch {
		case s.sees("{{"):
			s.at += 2
		case s.sees(`\N{`) && !strings.ContainsAny(prefix, "rR"):
			s.at += 3
		case s.sees(`\{`):
			s.at++
		case s.sees("{"):
			s.pythonHole(quote)
		default:
			s.escape()
		}
	})
}

// pythonHole scans {value!r:>{width}}, whose format may hold holes itself.
func (s *scanner) pythonHole(quote string) {
	start := s.at
	s.hole(1, func() bool { return s.sees("}") || s.sees(":") || s.sees("!") && !s.sees("!=") })
	for s.at < len(s.text) && !s.sees("}") && !s.sees(quote) && (len(quote) > 1 || !s.sees("\n")) {
		if s.sees("{") {
			s.pythonHole(quote)
		} else {
			s.at++
		}
	}
	if s.sees("}") {
		s.closer(1)
	} else {
		s.damaged(start)
		s.closer(0)
	}
}
