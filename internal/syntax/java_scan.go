package syntax

// The Java reader follows chapters 3 and 19 of the language specification, up to Java 21.

func scanJava(s *scanner) {
	switch start, b := s.at, s.text[s.at]; {
	case b == '\n':
		s.at++
	case b <= ' ':
		s.blanks()
	case isLetter(b):
		switch s.letters() {
		case "abstract", "assert", "break", "case", "catch", "class", "continue", "default", "do", "else", "extends", "false",
			"final", "finally", "for", "if", "implements", "import", "instanceof", "interface", "native", "new", "null",
			"package", "private", "protected", "public", "return", "static", "strictfp", "super", "switch", "synchronized",
			"this", "throw", "throws", "transient", "true", "try", "volatile", "while":
			s.add(tokenKeyword, start)
		default:
			s.add(tokenName, start)
		}
	case s.startsNumber():
		s.number(true)
	case s.bracket():
	case b == '/' && s.sees("//"):
		s.lineComment()
	case b == '/' && s.sees("/*"):
		s.blockComment(false)
	case b == '"' && s.sees(`"""`):
		s.quoted(tokenString, start, `"""`, `\`, s.escape)
	case b == '"':
		s.quoted(tokenString, start, `"`, `\`, s.escape)
	case b == '\'':
		s.quoted(tokenQuoted, start, `'`, `\`, s.escape)
	default:
		s.operator(isJavaOperator)
	}
}

// isJavaOperator leaves out those that start with ">", which may as well close type arguments.
func isJavaOperator(text string) bool {
	switch text {
	case "++", "--", "&&", "||", "==", "!=", "<=", "<<", "<<=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "->", "::", "...":
		return true
	}
	return false
}
