package syntax

// #include <stdlib.h>
// #include "arena.h"
// #include "treesitter.h"
import "C"

import (
	"errors"
	"fmt"
	"iter"
	"sync"
	"time"
	"unsafe"

	_ "github.com/smacker/go-tree-sitter/java" // these link the parser and its grammars
	_ "github.com/smacker/go-tree-sitter/python"
	_ "github.com/smacker/go-tree-sitter/scala"

	"sparklift/internal/edit"
	"sparklift/internal/source"
)

// Limits on code, far above what compilers accept.
const (
	MaxCodeSize = 16 << 20
	MaxDepth    = 5000
)

var errTooLarge = fmt.Errorf("the code is larger than the limit of %d MiB; split it, or list it in [check] exclude", MaxCodeSize>>20)

var errTooDeep = fmt.Errorf("the code is nested too deeply (the limits are %d levels of syntax and %d of indentation); list the file in [check] exclude", MaxDepth, maxIndentations)

type grammar struct {
	language        *C.TSLanguage
	symbols, fields []string
}

func loadGrammar(language *C.TSLanguage) *grammar {
	g := &grammar{language: language}
	for id := range C.ts_language_symbol_count(language) {
		g.symbols = append(g.symbols, C.GoString(C.ts_language_symbol_name(language, C.uint16_t(id))))
	}
	for id := range C.ts_language_field_count(language) + 1 {
		g.fields = append(g.fields, C.GoString(C.ts_language_field_name_for_id(language, C.uint16_t(id))))
	}
	return g
}

var grammars = map[source.Language]func() *grammar{
	source.Scala:  sync.OnceValue(func() *grammar { return loadGrammar(C.tree_sitter_scala()) }),
	source.Java:   sync.OnceValue(func() *grammar { return loadGrammar(C.tree_sitter_java()) }),
	source.Python: sync.OnceValue(func() *grammar { return loadGrammar(C.tree_sitter_python()) }),
}

// tree is the parser's own tree, in preorder, in C's memory.
type tree struct {
	*grammar
	nodes []C.flat_node
	text  string
}

func parseTree(language source.Language, text []byte) (*tree, error) {
	if len(text) > MaxCodeSize {
		return nil, errTooLarge
	}
	if tooDeepForScanner(text) {
		return nil, errTooDeep
	}
	g := grammars[language]()
	masked := append(maskForGrammar(language, text), '\n')
	// Real code parses a hundred times faster than this; only noise takes longer.
	timeout := 10*time.Second + time.Duration(len(text))*20*time.Microsecond
	arena := takeArena()
	defer putArena(arena)
	flat := C.parse_flat(arena, g.language, (*C.char)(unsafe.Pointer(&masked[0])), C.uint32_t(len(masked)), MaxDepth, C.uint64_t(timeout.Microseconds()))
	if flat.nodes == nil {
		return nil, errors.New("the parser gave up: the text does not look like code")
	}
	t := &tree{grammar: g, nodes: unsafe.Slice(flat.nodes, flat.count), text: string(text)}
	if flat.too_deep {
		t.free()
		return nil, errTooDeep
	}
	return t, nil
}

// idleArenas keeps the memory of finished parses warm for the next.
var idleArenas = make(chan *C.char, 16)

func takeArena() *C.char {
	select {
	case arena := <-idleArenas:
		return arena
	default:
		return C.arena_new()
	}
}

func putArena(arena *C.char) {
	select {
	case idleArenas <- arena:
	default:
		C.free(unsafe.Pointer(arena))
	}
}

func (t *tree) free() { C.free(unsafe.Pointer(&t.nodes[0])) }

func (t *tree) commentsAndDamage() (comments, damage []edit.Span) {
	for i := range t.nodes {
		switch n := (raw{t, i}); {
		case n.isComment():
			comments = append(comments, n.span())
		case bool(t.nodes[i].missing) || n.kind() == "ERROR":
			damage = append(damage, n.span())
		}
	}
	return comments, damage
}

// raw is a node of a tree. The zero value is an absent node, which has no kind and no children.
type raw struct {
	tree  *tree
	index int
}

func (r raw) present() bool { return r.tree != nil }

func (r raw) kind() string {
	if !r.present() {
		return ""
	}
	if symbol := int(r.tree.nodes[r.index].symbol); symbol < len(r.tree.symbols) {
		return r.tree.symbols[symbol]
	}
	return "ERROR"
}

func (r raw) span() edit.Span {
	if !r.present() {
		return edit.Span{}
	}
	n, size := &r.tree.nodes[r.index], len(r.tree.text)
	return edit.Span{Start: min(int(n.start), size), End: min(int(n.end), size)}
}

func (r raw) text() string {
	if !r.present() {
		return ""
	}
	span := r.span()
	return r.tree.text[span.Start:span.End]
}

func (r raw) role() string { return r.tree.fields[r.tree.nodes[r.index].field] }

func (r raw) isComment() bool {
	kind := r.kind()
	return kind == "comment" || kind == "block_comment" || kind == "line_comment"
}

// tokens yields all children, punctuation and keywords included.
func (r raw) tokens() iter.Seq[raw] {
	return func(yield func(raw) bool) {
		if !r.present() {
			return
		}
		nodes := r.tree.nodes
		for i := r.index + 1; i < int(nodes[r.index].after) && yield(raw{r.tree, i}); {
			i = int(nodes[i].after)
		}
	}
}

// parts yields the children that carry meaning.
func (r raw) parts() iter.Seq[raw] {
	return func(yield func(raw) bool) {
		for child := range r.tokens() {
			if bool(r.tree.nodes[child.index].named) && !child.isComment() && !yield(child) {
				return
			}
		}
	}
}

// part returns the nth of parts.
func (r raw) part(n int) raw {
	for child := range r.parts() {
		if n--; n < 0 {
			return child
		}
	}
	return raw{}
}

// field returns the first of parts with the given role.
func (r raw) field(role string) raw {
	for child := range r.parts() {
		if child.role() == role {
			return child
		}
	}
	return raw{}
}

// token returns the first of tokens with the given kind.
func (r raw) token(kind string) raw {
	for child := range r.tokens() {
		if child.kind() == kind {
			return child
		}
	}
	return raw{}
}
