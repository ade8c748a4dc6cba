package build

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"sparklift/build/internal/traced"
	"sparklift/internal/edit"
)

// maxXMLDepth is far above any POM.
const maxXMLDepth = 500

// element is an XML element with its place.
type element struct {
	name string
	// whole runs from tag to tag; text is its content without the blanks around it.
	whole, text traced.Place
	children    []*element
}

func parseXML(file *traced.File) (*element, error) {
	// Markup is ASCII in every encoding that is read, and masking the rest keeps the offsets.
	masked := []byte(file.Text)
	for i, c := range masked {
		if c >= 0x80 {
			masked[i] = 'x'
		}
	}
	decoder := xml.NewDecoder(bytes.NewReader(masked))
	decoder.Entity = xml.HTMLEntity
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	document := &element{}
	open := []*element{document}
	for {
		start := int(decoder.InputOffset())
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return document, nil
		} else if err != nil {
			return nil, err
		}
		span, parent := edit.Span{Start: start, End: int(decoder.InputOffset())}, open[len(open)-1]
		switch token := token.(type) {
		case xml.StartElement:
			e := &element{name: token.Name.Local, whole: file.At(span), text: file.At(edit.Span{Start: span.End, End: span.End})}
			if parent.children, open = append(parent.children, e), append(open, e); len(open) > maxXMLDepth {
				return nil, fmt.Errorf("elements are nested more than %d deep", maxXMLDepth)
			}
		case xml.EndElement:
			parent.whole.End, open = span.End, open[:len(open)-1]
		case xml.Comment:
			file.Inert = append(file.Inert, span)
		case xml.CharData:
			raw := file.Text[span.Start:span.End]
			if text := strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(raw, "<![CDATA["), "]]>")); text != "" && parent.text.Len() == 0 {
				span.Start += strings.Index(raw, text)
				parent.text = file.At(edit.Span{Start: span.Start, End: span.Start + len(text)})
			}
		}
	}
}

// readBack fails if edits have broken an XML file, or put a value beside its element and not into it.
func readBack(path string, before, after []byte) error {
	old, _ := parseXML(&traced.File{Text: string(before)}) // it was read before
	now, err := parseXML(&traced.File{Text: string(after)})
	if err != nil || now.strayTexts() > old.strayTexts() {
		return fmt.Errorf("%s: internal error, please report it with this file: the edits would damage it, so nothing was changed", path)
	}
	return nil
}

// strayTexts counts the elements that hold both text and other elements.
func (e *element) strayTexts() (count int) {
	for _, child := range e.all("*") {
		count += child.strayTexts()
	}
	if e.text.Len() > 0 && len(e.children) > 0 {
		count++
	}
	return count
}

// all returns the elements at a path below e, where * is any name.
func (e *element) all(path ...string) (found []*element) {
	if e == nil {
		return nil
	}
	if len(path) == 0 {
		return []*element{e}
	}
	for _, child := range e.children {
		if child.name == path[0] || path[0] == "*" {
			found = append(found, child.all(path[1:]...)...)
		}
	}
	return found
}

// get returns the first child with the name, or nil.
func (e *element) get(name string) *element {
	if e != nil {
		for _, child := range e.children {
			if child.name == name {
				return child
			}
		}
	}
	return nil
}

func (e *element) String() string {
	if e == nil {
		return ""
	}
	return e.text.Source()
}
