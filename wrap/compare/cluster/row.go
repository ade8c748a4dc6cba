package cluster

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"github.com/valyala/fastjson"

	"sparklift/wrap/compare/data"
	"sparklift/wrap/compare/files"
	"sparklift/wrap/compare/text"
)

// Spark turns each row into JSON in which equal rows have equal bytes: fields are c0, c1 and so on, maps are sorted lists,
// strings are base64, and only floating-point values are numbers with a point. A JSON line follows after a tab, as it is.

const (
	notBlank = `value NOT RLIKE '^\\s*$'`
	// lineBytes is a line without the CR at its end.
	lineBytes = "if(substring(binary(value), -1) = X'0D', substring(binary(value), 1, octet_length(value) - 1), binary(value))"
)

func identifier(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

func literal(text string) string {
	return "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(text) + "'"
}

// cell is one column of a side, in the form that it has in a row.
type cell struct {
	name, form string
	from, to   data.Type
}

// staysDecimal is true of a cell that becomes text only within a row's JSON, since that takes longer than all else in a hash.
func (c cell) staysDecimal() bool {
	return c.to.Kind == data.Decimal && c.from.Kind != data.Void && !c.to.OnlyNulls
}

// asField gives the name and the value that the cell has in a row.
func (c cell) asField() string {
	if c.staysDecimal() {
		return fmt.Sprintf("'%[1]s', "+scalarForm(c.to), c.name)
	}
	return fmt.Sprintf("'%[1]s', %[1]s", c.name)
}

// cellsOf returns the columns that Spark reads.
func (p *Pair) cellsOf(side int, want data.Type) (cells []cell) {
	format, stored := p.format(side), p.types[side].Positions()
	var hiveFields map[string]int
	if format == files.HiveText {
		hiveFields = p.tables[side].Type.Positions()
	}
	for i, field := range want.Fields {
		if p.isInLine(side, stored, field) {
			continue
		}
		from, column := p.types[side].Fields[stored[field.Name]].Type, identifier(field.Name)
		switch at, isSplit := hiveFields[field.Name]; {
		case isSplit:
			column = fmt.Sprintf("nullif(string(encode(if(size(%[1]s) > %[2]d, %[1]s[%[2]d], null), 'ISO-8859-1')), %[3]s)",
				p.splitLine(side), at, literal(text.HiveNull))
			if p.sides[side].Files.Declared.Fields[at].Kind == data.Decimal {
				column = fmt.Sprintf("regexp_replace(%s, %s, '$1')", column, literal(text.HivePadding))
			}
		case format == files.CSV:
			if p.altersLineEnds[side] {
				column = refusing(column, `\n`, "a field holds a line end, and not all records end in LF")
			}
			// Spark reads bytes that are not of the encoding as this one character.
			column = refusing(column, `\uFFFD`, "a field is not in the encoding that was given")
		case format == files.Text && from.Kind == data.String:
			column = "string(" + lineBytes + ")"
		}
		c := cell{fmt.Sprint("c", i), expression(column, from, field.Type, 0), from, field.Type}
		if c.staysDecimal() {
			c.form = fmt.Sprintf("cast(%s AS %s)", column, c.to.Name)
		}
		cells = append(cells, c)
	}
	return cells
}

// rowsOf returns the query that gives a side's rows as r, with further columns that may name the cells.
func (p *Pair) rowsOf(side int, cells []cell, further ...string) string {
	fields, forms := []string{"'c', 0"}, []string{"0 c"} // a struct cannot be empty
	for _, c := range cells {
		fields, forms = append(fields, c.asField()), append(forms, c.form+" "+c.name)
	}
	row, source := asJSON(fields...), viewOf(side)
	if p.format(side) == files.JSON {
		row, forms, source = "concat("+row+`, '\t', line)`, append(forms, "value line"), source+" WHERE "+notBlank
	}
	columns := append([]string{row + " r"}, further...)
	return fmt.Sprintf("SELECT %s FROM (SELECT %s FROM %s)", strings.Join(columns, ", "), strings.Join(forms, ", "), source)
}

func asJSON(fields ...string) string {
	return fmt.Sprintf("to_json(named_struct(%s), map('ignoreNullFields', 'true'))", strings.Join(fields, ", "))
}

// refusing returns x, but fails where that holds a character, which is given as an escape.
func refusing(x, character, message string) string {
	return fmt.Sprintf("if(instr(%[1]s, '%[2]s') > 0, raise_error(%[3]s), %[1]s)", x, character, literal(message))
}

// isInLine reports whether a column is read from a JSON line, here and not by Spark. stored gives the side's positions.
func (p *Pair) isInLine(side int, stored map[string]int, column data.Field) bool {
	at, isStored := stored[column.Name]
	return !isStored && column.Name == text.RareKeys || p.types[side].Fields[at].Kind == data.JSON
}

// splitLine gives the fields of a Hive text table's line. In ISO-8859-1 every byte is a character, so none is lost.
func (p *Pair) splitLine(side int) string {
	table := p.tables[side]
	return fmt.Sprintf(`split(decode(%s, 'ISO-8859-1'), '\\x%02x', %d)`, lineBytes, table.Dialect.Separator[0], len(table.Type.Fields))
}

// expression returns the SQL that turns x, of type from, into its form in a row.
func expression(x string, from, to data.Type, depth int) string {
	member := fmt.Sprint("sparklift_member", depth)
	switch {
	case from.Kind == data.Void:
		return "int(null)"
	case to.OnlyNulls:
		return fmt.Sprintf("if(%s IS NULL, null, true)", x)
	case to.Kind == data.List:
		members := fmt.Sprintf("transform(%s, %s -> %s)", x, member, expression(member, from.Fields[0].Type, to.Fields[0].Type, depth+1))
		if to.Unordered {
			return "array_sort(" + members + ")"
		}
		return members
	case to.Kind == data.Map:
		// The entries of a repeated key stay in their order.
		const sorted = "transform(array_sort(transform(map_entries(%[1]s), (%[2]s, %[2]s_at) -> " +
			"named_struct('key', %[3]s, 'at', %[2]s_at, 'value', %[4]s))), %[2]s -> named_struct('c', 0, 'c0', %[2]s.key, 'c1', %[2]s.value))"
		return fmt.Sprintf(sorted, x, member, expression(member+".key", from.Fields[0].Type, to.Fields[0].Type, depth+1),
			expression(member+".value", from.Fields[1].Type, to.Fields[1].Type, depth+1))
	case to.Kind == data.Struct:
		return fmt.Sprintf("if(%s IS NULL, null, %s)", x, fieldsOf(x, from, to, depth))
	case from.Name == "variant":
		x = fmt.Sprintf("concat(schema_of_variant(%[1]s), ' ', to_json(%[1]s))", x)
	case to.Kind == data.Decimal && from.Scale != to.Scale:
		x = fmt.Sprintf("cast(%s AS %s)", x, to.Name)
	}
	return fmt.Sprintf(scalarForm(to), x)
}

func fieldsOf(x string, from, to data.Type, depth int) string {
	fields, stored := []string{"'c', 0"}, from.Positions()
	for i, field := range to.Fields {
		value := expression(x+"."+identifier(field.Name), from.Fields[stored[field.Name]].Type, field.Type, depth)
		fields = append(fields, fmt.Sprintf("'c%d', %s", i, value))
	}
	return "named_struct(" + strings.Join(fields, ", ") + ")"
}

// scalarForm gives the SQL for a value %[1]s. Adding zero makes -0.0 the same as 0.0.
func scalarForm(t data.Type) string {
	const asBytes = "binary(string(%[1]s))" // bytes have no collation
	switch t.Kind {
	case data.Bool, data.Int, data.Binary:
		return "%[1]s"
	case data.Double:
		return "double(%[1]s) + 0D"
	case data.Float:
		return "named_struct('f', double(float(%[1]s)) + 0D)"
	case data.Decimal:
		return "string(%[1]s)"
	case data.Date:
		return "unix_date(%[1]s)"
	case data.Timestamp, data.LocalTimestamp:
		return "unix_micros(timestamp(%[1]s))"
	}
	if t.Floats.Here() {
		isFloat := isFloatText("string(%[1]s)", t.Floats.Loose)
		number := fmt.Sprintf(scalarForm(floatType(t)), "if("+isFloat+", double(string(%[1]s)), null)")
		return "named_struct('d', " + number + ", 's', if(" + isFloat + ", null, " + asBytes + "))"
	}
	return asBytes
}

// floatType returns the type of the floating-point numbers in a column of text.
func floatType(t data.Type) data.Type {
	if t.Floats.Tag == data.TagFloat {
		return data.Scalar("float")
	}
	return data.Scalar("double")
}

// isFloatText is data.ParseFloat in SQL.
func isFloatText(x string, loose bool) string {
	matches := func(pattern string) string { return x + " RLIKE " + literal(strings.Replace(pattern, "$", `\z`, 1)) }
	digits := fmt.Sprintf(`length(regexp_replace(%s, '^[-0.]+|\\.|[eE].*', ''))`, x)
	test := fmt.Sprintf("%s AND (%s = 0 OR abs(double(%s)) BETWEEN 4.9E-324D AND 1.7976931348623157E308D)",
		matches(data.LooseFloatPattern), digits, x)
	if !loose {
		test += fmt.Sprintf(" AND NOT %s AND (%s <= %d OR %s RLIKE '[eE]')", matches(data.PaddedPattern), digits, data.MaxFloatDigits, x)
	}
	return "(" + test + ")"
}

// rowDecoder turns one side's rows back into values.
type rowDecoder struct {
	want   data.Type
	parser fastjson.Parser
	// lines, unless nil, reads the JSON line for the columns that are marked in it.
	lines      *text.JSONRows
	inLine     []bool
	row, value []byte
}

func (p *Pair) decoder(side int, want data.Type) *rowDecoder {
	d := &rowDecoder{want: want, inLine: make([]bool, len(want.Fields))}
	if p.format(side) == files.JSON && p.types[side].Kind != data.Void {
		stored := p.types[side].Positions()
		for i, field := range want.Fields {
			d.inLine[i] = p.isInLine(side, stored, field)
		}
		d.lines = text.NewJSONRows(p.types[side], want)
	}
	return d
}

func (d *rowDecoder) decode(row []byte) (data.Values, error) {
	fields, line, _ := bytes.Cut(row, []byte{'\t'})
	object, err := d.parser.ParseBytes(fields)
	if err != nil {
		return nil, errors.New("a row from Spark cannot be read")
	}
	d.row = d.row[:0]
	add := func(column int, fromLine data.Value) {
		if t := d.want.Fields[column]; d.inLine[column] {
			d.row = t.Normalize(d.row, fromLine)
		} else if err == nil {
			if d.value, err = appendValue(d.value[:0], field(object, column), t.Type); err == nil {
				d.row = t.Normalize(d.row, d.value)
			}
		}
	}
	if d.lines != nil {
		lineErr := d.lines.Read(line, add)
		return d.row, errors.Join(lineErr, err)
	}
	for column := range d.want.Fields {
		add(column, nil)
	}
	return d.row, err
}

func field(object *fastjson.Value, i int) *fastjson.Value { return object.Get("c" + strconv.Itoa(i)) }

func appendValue(dst []byte, v *fastjson.Value, t data.Type) (_ []byte, err error) {
	switch {
	case t.OnlyNulls && v != nil && v.Type() != fastjson.TypeNull:
		return data.AppendAnyValue(dst), nil
	case t.Kind == data.Float:
		v = v.Get("f")
	case t.Floats.Here() && v.Exists("s"):
		v = v.Get("s")
	case t.Floats.Here():
		return appendValue(dst, v.Get("d"), floatType(t))
	}
	if v == nil || v.Type() == fastjson.TypeNull {
		return data.AppendNull(dst), nil
	}
	if !t.Nested() {
		return appendScalar(dst, v, t)
	}
	members := v.GetArray()
	if t.Kind == data.Struct {
		members = []*fastjson.Value{v}
	}
	dst, start := data.Open(dst, t.Tag())
	for _, member := range members {
		for i, f := range t.Fields {
			value := member
			if t.Kind != data.List {
				value = field(member, i)
			}
			if dst, err = appendValue(dst, value, f.Type); err != nil {
				return nil, err
			}
		}
	}
	return data.Close(dst, start), nil
}

func appendScalar(dst []byte, v *fastjson.Value, t data.Type) ([]byte, error) {
	written := strings.Trim(string(v.MarshalTo(nil)), `"`)
	switch t.Kind {
	case data.Bool:
		return data.BoolCell(v.GetBool()).Append(dst), nil
	case data.Int, data.Date, data.Timestamp, data.LocalTimestamp:
		n, err := strconv.ParseInt(written, 10, 64)
		return data.CellOf(t.Tag(), n, 0).Append(dst), err
	case data.Float, data.Double:
		f, err := strconv.ParseFloat(written, 64)
		return data.FloatCell(t.Tag(), f).Append(dst), err
	case data.Decimal:
		number, isNumber := new(big.Rat).SetString(written)
		if !isNumber {
			return nil, fmt.Errorf("%q from Spark is no decimal", written)
		}
		number.Mul(number, new(big.Rat).SetInt(data.PowerOfTen(t.Scale)))
		return data.AppendDecimal(dst, number.Num(), t.Scale), nil
	}
	payload, err := base64.StdEncoding.DecodeString(written)
	return data.AppendBytes(dst, t.Tag(), payload), err
}
