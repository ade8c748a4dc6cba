package source

import (
	"bytes"
	"strings"

	"sparklift/internal/edit"
)

// databricksComment returns what opens a comment in a Databricks source export, or "" for any other file.
func databricksComment(language Language, data []byte) string {
	var comment string
	switch language {
	case Python:
		comment = "# "
	case Scala:
		comment = "// "
	case SQL:
		comment = "-- "
	}
	if !bytes.HasPrefix(bytes.TrimPrefix(data, []byte(edit.BOM)), []byte(comment+"Databricks notebook source")) {
		return ""
	}
	return comment
}

// databricksCode reads an export, in which a cell of another language stands in MAGIC comments.
func databricksCode(language Language, data []byte) []*Excerpt {
	comment := databricksComment(language, data)
	n := &notebook{kernel: language, databricks: true}
	var lines []edit.Span
	number := 1
	for at := nextLine(data, 0); ; at = nextLine(data, at) {
		line := edit.LineAt(data, at)
		text := string(data[line.Start:line.End])
		switch {
		case at == len(data) || strings.TrimSpace(text) == comment+"COMMAND ----------":
			n.add(databricksCell(data, lines, comment+"MAGIC", number))
			if lines, number = nil, number+1; at == len(data) {
				return n.excerpts
			}
		case len(lines) > 0 || strings.TrimSpace(text) != "" && !strings.HasPrefix(text, comment+"DBTITLE "):
			lines = append(lines, line)
		}
	}
}

func databricksCell(data []byte, lines []edit.Span, magic string, number int) *Excerpt {
	for len(lines) > 0 && lines[len(lines)-1].Len() == 0 {
		lines = lines[:len(lines)-1]
	}
	cell := &Excerpt{}
	if len(lines) == 0 {
		return cell
	}
	newline := edit.Newline(data)
	if bytes.HasPrefix(data[lines[0].Start:], []byte(magic)) {
		newline += magic + " "
		for i, line := range lines {
			if text, isMagic := bytes.CutPrefix(data[line.Start:line.End], []byte(magic)); isMagic {
				lines[i].Start = line.End - len(bytes.TrimPrefix(text, []byte(" ")))
			}
		}
	}
	origin := Origin{Cell: number, Quoting: &Quoting{Quote: func(text string) (string, bool) {
		return strings.ReplaceAll(text, "\n", newline), true
	}}}
	for i, line := range lines {
		if i > 0 {
			origin.Span = edit.Span{Start: lines[i-1].End, End: line.Start}
			cell.Append("\n", origin)
		}
		origin.Span = line
		cell.Append(string(data[line.Start:line.End]), origin)
	}
	return cell
}
