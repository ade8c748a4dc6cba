package e2e

import (
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"sparklift/internal/syntax/sql"
	"sparklift/internal/testenv"
)

// template is SQL cut into texts, with a value between each two.
type template struct{ texts, values []string }

// cutTemplate takes some names, numbers, strings' contents and whole calls out of the last statement.
func cutTemplate(text string, random *rand.Rand) (t template) {
	script, _ := sql.Lex(text, sql.Options{Spark2: true})
	at := 0
	for i, token := range script.Tokens {
		span, inLast := token.Span, token.Start > strings.LastIndex(text, stepSeparator)
		isCall := script.Tokens.Are(i+1, "(")
		isOperand := script.Tokens.IsAny(i-1, "(", ",", "=", "-") && token.Kind != sql.SymbolToken
		if !inLast || !isOperand || token.Start < at || random.IntN(3) > 0 {
			continue
		}
		if isCall {
			span.End = script.Tokens[script.Tokens.Next(i+1)-1].End
		} else if token.Kind == sql.StringToken && random.IntN(4) > 0 {
			span.Start, span.End = span.Start+1, span.End-1
		}
		t.texts, t.values = append(t.texts, text[at:span.Start]), append(t.values, text[span.Start:span.End])
		at = span.End
	}
	t.texts = append(t.texts, text[at:])
	return t
}

// join escapes the texts with the pairs, and writes each hole by a format that is given its number from 0 and from 1.
func (t template) join(hole string, escapes ...string) string {
	var joined strings.Builder
	for i, text := range t.texts {
		joined.WriteString(strings.NewReplacer(escapes...).Replace(text))
		if i < len(t.values) {
			joined.WriteString(strings.NewReplacer("<0>", strconv.Itoa(i), "<1>", strconv.Itoa(i+1)).Replace(hole))
		}
	}
	return joined.String()
}

// each writes something for each value.
func (t template) each(item string) string {
	return template{make([]string, len(t.texts)), t.values}.join(item)
}

// stringWay builds a string in one way. It returns the statements that give it to spark.sql, from the variables v0, v1 and so on.
type stringWay func(template) string

var (
	quoted   = []string{`\`, `\\`, `"`, `\"`, "\n", `\n`}
	braced   = append([]string{"{", "{{", "}", "}}"}, quoted...)
	percents = append([]string{"%", "%%"}, quoted...)
	dollars  = []string{"$", "$$", `\`, `\\`}
)

func direct(before, hole, after, argument string, escapes []string) stringWay {
	return func(t template) string {
		return "spark.sql(" + before + t.join(hole, escapes...) + strings.Replace(after, "<args>", t.each(argument), 1) + ")"
	}
}

func appended(start, step, end string) stringWay {
	return func(t template) string {
		return start + `"` + t.join(`"`+strings.ReplaceAll(step, "<>", "v<0>")+`"`, quoted...) + `"` + end
	}
}

// through puts a template, and then its arguments, into statements that fill it somewhere else.
func through(statements, hole, argument string, escapes []string) stringWay {
	return func(t template) string {
		return strings.NewReplacer("<text>", `"`+t.join(hole, escapes...)+`"`, "<args>", t.each(argument)).Replace(statements)
	}
}

var pythonWays = []stringWay{
	direct(`f"`, "{v<0>}", `"`, "", braced),
	direct(`f"""`, "{v<0>!s}", ` """`, "", braced[:len(braced)-2]),
	direct(`"`, "{}", `".format(<args>)`, "v<0>, ", braced),
	direct(`"`, "{<0>}", `".format(<args>)`, "v<0>, ", braced),
	direct(`"`, "{k<0>}", `".format(<args>)`, "k<0>=v<0>, ", braced),
	direct(`"`, "{}", `".format(*[<args>])`, "v<0>, ", braced),
	direct(`"`, "{v<0>}", `".format_map(locals())`, "", braced),
	direct(`"`, "%s", `" % (<args>)`, "v<0>, ", percents),
	direct(`"`, "%(k<0>)s", `" % dict(<args>)`, "k<0>=v<0>, ", percents),
	direct(`"`, `" + v<0> + "`, `"`, "", quoted),
	direct(`"`, `" + str(v<0>) + "`, `"`, "", quoted),
	direct(`"`, `" f"{v<0>}" "`, `"`, "", quoted),
	direct(`"".join(["`, `", v<0>, "`, `"])`, "", quoted),
	direct(`"`, "@V<0>@", `"<args>`, `.replace("@V<0>@", v<0>)`, quoted),
	direct(`"`, "@V<0>@", `"<args>`, `.replace("@V<0>@", v<0>, 1)`, quoted),
	direct(`Template("`, "${k<0>}", `").substitute(<args>)`, "k<0>=v<0>, ", append([]string{"$", "$$"}, quoted...)),
	appended("q = ", "\n    q += <> + ", "\n    spark.sql(q)"),
	through("q = <text>\n    spark.sql(q.format(<args>))", "{}", "v<0>, ", braced),
	through("def go(q, **values): spark.sql(q.format(**values))\n    go(<text>, <args>)", "{k<0>}", "k<0>=v<0>, ", braced),
	through("def go(q, *values): spark.sql(q % values)\n    go(<text>, <args>)", "%s", "v<0>, ", percents),
	through("def query(): return <text>\n    spark.sql(query().format(<args>))", "{<0>}", "v<0>, ", braced),
	through("for name, q in {'a': <text>}.items(): spark.sql(q % dict(<args>))", "%(k<0>)s", "k<0>=v<0>, ", percents),
}

var javaWays = []stringWay{
	direct(`"`, `" + v<0> + "`, `"`, "", quoted),
	direct(`String.format("`, "%s", `"<args>)`, ", v<0>", percents),
	direct(`String.format("`, "%<1>$s", `"<args>)`, ", v<0>", percents),
	direct(`"`, `".concat(v<0>).concat("" + "`, `"<args>`, ")", quoted),
	direct(`String.join("", "`, `", v<0>, "`, `", "")`, "", quoted),
	direct(`new StringBuilder("`, `").append(v<0>).append("`, `").toString()`, "", quoted),
	direct(`"`, "#V<0>#", `"<args>`, `.replace("#V<0>#", v<0>)`, quoted),
	direct(`"`, "#V<0>#", `"<args>`, `.replaceFirst("#V<0>#", java.util.regex.Matcher.quoteReplacement(v<0>))`, quoted),
	direct("\"\"\"\n", "%s", "\n\"\"\".formatted(new Object[] {<args>})", "v<0>, ", percents[:len(percents)-2]),
	appended("String q = ", "; q += <>; q += ", "; spark.sql(q)"),
	appended("StringBuilder q = new StringBuilder(); q.append(", "); q.append(<>); q.append(", "); spark.sql(q.toString())"),
}

var scalaWays = []stringWay{
	direct(`s"""`, "${v<0>}", ` """`, "", dollars),
	direct(`s"""`, "${v<0>}", "\n  |\"\"\".stripMargin", "", append([]string{"\n", "\n  |"}, dollars...)),
	direct(`raw"""`, "${v<0>}", ` """`, "", dollars[:2]),
	direct(`f"""`, "${v<0>}%s", ` """`, "", append([]string{"%", "%%"}, dollars...)),
	direct(`"`, "%s", `".format(<args>0)`, "v<0>, ", percents),
	direct(`"`, "%<1>$s", `".format(<args>0)`, "v<0>, ", percents),
	direct(`"`, `" + v<0> + "`, `"`, "", quoted),
	direct(`Seq("`, `", v<0>, "`, `").mkString("")`, "", quoted),
	direct(`"`, "<V<0>>", `"<args>`, `.replace("<V<0>>", v<0>)`, quoted),
	through("def go(q: String, values: Any*) = spark.sql(q.format(values: _*)); go(<text>, <args>0)", "%<1>$s", "v<0>, ", percents),
	appended("var q = ", "; q += <> + ", "; spark.sql(q)"),
}

// stringLanguage writes programs whose spark prints, in hexadecimal, the text that it is given.
type stringLanguage struct {
	extension string
	ways      []stringWay
	// program takes a number, the variables and the statements; variable takes a number and a value.
	program, variable string
	run               func(t *testing.T, dir string, files []string, count int) *exec.Cmd
}

const jvmRunner = `public class Runner {
  public void sql(String text) {
    System.out.println(java.util.HexFormat.of().formatHex(text.getBytes(java.nio.charset.StandardCharsets.UTF_8)));
  }
  public static String hidden(String text) { return text; }
  public static void main(String[] args) throws Exception {
    for (int i = 0; i < Integer.parseInt(args[0]); i++) Class.forName("P" + i).getMethod("run", Runner.class).invoke(null, new Runner());
  }
}`

const pythonRunner = `import importlib, sys
class Spark:
    def sql(self, text): print(text.encode().hex())
def hidden(text): return text
if __name__ == "__main__":
    for i in range(int(sys.argv[1])): importlib.import_module("P%d" % i).run(Spark())
`

func runInDir(t *testing.T, dir string, cmd *exec.Cmd, files ...string) []byte {
	cmd.Dir, cmd.Args = dir, append(cmd.Args, files...)
	var log strings.Builder
	cmd.Stderr = &log
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v\n%.3000s\n%.3000s", err, log.String(), out)
	}
	return out
}

func runOnJVM(t *testing.T, dir string, files []string, count int) *exec.Cmd {
	spark, tools := testenv.SparkOf(t, "3.5"), filepath.Join(testenv.Tool(t, "spark-3.5"), "bin")
	javac := exec.Command(filepath.Join(tools, "javac"), "-encoding", "UTF-8", "Runner.java")
	if filepath.Ext(files[0]) == ".java" {
		runInDir(t, dir, javac, files...)
	} else {
		runInDir(t, dir, javac)
		runInDir(t, dir, spark.Scalac("-nowarn", "-encoding", "UTF-8", "-cp", ".", "-d", "."), files...)
	}
	return exec.Command(filepath.Join(tools, "java"), "-cp", ".:"+spark.Home+"/jars/*", "Runner", strconv.Itoa(count))
}

var stringLanguages = []stringLanguage{
	{
		".py", pythonWays, "from string import Template\nimport Runner\n# %d\ndef run(spark):\n%s    %s\n", "    v%d = %s\n",
		func(t *testing.T, _ string, _ []string, count int) *exec.Cmd {
			return exec.Command(testenv.SparkOf(t, "3.5").Python, "Runner.py", strconv.Itoa(count))
		},
	},
	{
		".java", javaWays, "public class P%d {\n  public static void run(Runner spark) {\n%s    %s;\n  }\n}\n",
		"    String v%d = %s;\n", runOnJVM,
	},
	{".scala", scalaWays, "object P%d {\n  def run(spark: Runner): Unit = {\n%s    %s\n  }\n}\n", "    val v%d = %s\n", runOnJVM},
}

// write gives the program a way and holes at random. Half of the values are constants, and the others are out of view.
func (l stringLanguage) write(number int, text string, random *rand.Rand) string {
	t, variables := cutTemplate(text, random), ""
	for i, value := range t.values {
		literal := `"` + strings.NewReplacer(quoted...).Replace(value) + `"`
		if random.IntN(2) == 0 {
			literal = "Runner.hidden(" + literal + ")"
		}
		variables += fmt.Sprintf(l.variable, i, literal)
	}
	return fmt.Sprintf(l.program, number, variables, l.ways[random.IntN(len(l.ways))](t))
}

// evaluate has the language's own tools say which string each program builds.
func (l stringLanguage) evaluate(t *testing.T, programs []string) (texts []string) {
	dir := t.TempDir()
	contents := map[string]string{"Runner.java": jvmRunner, "Runner.py": pythonRunner}
	var files []string
	for i, program := range programs {
		files = append(files, "P"+strconv.Itoa(i)+l.extension)
		contents[files[i]] = program
	}
	for name, content := range contents {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for line := range strings.FieldsSeq(string(runInDir(t, dir, l.run(t, dir, files, len(files))))) {
		text, _ := hex.DecodeString(line)
		texts = append(texts, string(text))
	}
	return texts
}

// TestFixesInBuiltStrings puts each case that has a default fix into programs that build it in random ways, fixes those, and runs them.
// The string must then be on the way to what the same SQL in a file becomes. Where a hidden value led to
// another rewrite, real Spark must give the old result for it, or at least what it gives for the untouched text.
func TestFixesInBuiltStrings(t *testing.T) {
	testenv.Tool(t, "spark-3.5")
	checkFixesInBuiltStrings(t, 0, "fix", "--drop-old")
}

func TestAllFixesInBuiltStrings(t *testing.T) {
	testenv.Full(t)
	rounds, _ := strconv.Atoi(os.Getenv("ROUNDS"))
	for seed := range uint64(max(rounds, 2)) {
		checkFixesInBuiltStrings(t, 1+seed, "fix", "--drop-old", "--unsafe")
	}
}

func checkFixesInBuiltStrings(t *testing.T, seed uint64, fix ...string) {
	random := rand.New(rand.NewPCG(seed, 12))
	all := slices.Concat(recordedSQLCases(t), sqlVariants(t))
	_, inFile := liftSQL(t, all, plainSQL, fix...)
	var cases []sqlCase
	var want []string
	for i, c := range all {
		if inFile[i] != c.SQL {
			cases, want = append(cases, c), append(want, inFile[i])
		}
	}
	batch := newSQLBatch()
	var claims []func()
	for _, language := range stringLanguages {
		programs, built := slices.Clone(cases), slices.Clone(cases)
		for i, c := range cases {
			programs[i].SQL = language.write(i, c.SQL, random)
		}
		_, fixed := liftSQL(t, programs, host{language.extension, plainSQL.wrap, plainSQL.unwrap}, fix...)
		rewritten := 0
		for i, text := range language.evaluate(t, fixed) {
			if built[i].SQL = text; fixed[i] != programs[i].SQL {
				rewritten++
			}
		}
		if t.Logf("%s: %d of %d programs were rewritten", language.extension, rewritten, len(cases)); rewritten < len(cases)/3 {
			t.Error("that is under a third")
		}
		_, finished := liftSQL(t, built, plainSQL, fix...)
		for i, c := range cases {
			if sql.SameTokens(finished[i], want[i], sql.Options{}) {
				continue
			}
			got := batch.add(c.To, c.job(finished[i], nil))
			old, untouched := batch.add(c.From, c.job(c.SQL, nil)), batch.add(c.To, c.job(c.SQL, nil))
			claims = append(claims, func() {
				if got.String() != old.String() && got.String() != untouched.String() {
					t.Errorf("%s\nbecame\n%s\nwhich builds %s\nand gives %s\nnot %s", programs[i].SQL, fixed[i], built[i].SQL, got, old)
				}
			})
		}
	}
	t.Logf("%d strings are left for Spark to judge", len(claims))
	batch.run(t)
	for _, claim := range claims {
		claim()
	}
}
