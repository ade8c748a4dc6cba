package sqlrules

import (
	"strings"

	"sparklift/internal/lazy"
	"sparklift/internal/lint"
	"sparklift/internal/syntax/sql"
)

var plainKey = lazy.Regexp(`^[\w.:]+$`)

var setKey = rule{
	id: "set-key", severity: lint.Error, since: "3.1",
	summary: "SET refuses a key with a hyphen or another sign in it",
	doc:     "A bare key may have only letters, digits, `_`, `.` and `:`. Put any other in backticks.",
	run: func(p *pass) {
		for _, s := range p.Statements {
			key, _, isSetting := p.Setting(s)
			if !isSetting || s.Header[1].Kind == sql.QuotedToken || hasHole(p.TokensIn(key)) {
				continue
			}
			// A key with a blank is another command, such as SET VAR.
			if written := p.Source(key); !plainKey().MatchString(written) && !strings.ContainsAny(written, " \t\r\n@$") {
				p.report(finding{span: key, message: "SET refuses this key without backticks"})
			}
		}
	},
}
