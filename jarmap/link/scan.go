package link

import (
	"iter"
	"slices"
	"strings"

	"sparklift/internal/classfile"
)

// scanner reduces classes to what they declare and use. Each goroutine has its own.
type scanner struct {
	*classPath
	inflater inflater
	known    map[hash]standing
	seen     []classfile.Op
	uses     []use
}

// standing is where a class that the job lacks stands.
type standing uint8

const (
	installed standing = iota + 1
	absent
	// foreign is a class of the JDK, or of a library that Spark has nothing to do with.
	foreign
)

const mainDescriptor = "([Ljava/lang/String;)V"

func (s *scanner) scan(c *class) error {
	data, err := c.jar.archive.readWith(&s.inflater, c.entry)
	if err != nil {
		return err
	}
	file, err := classfile.Parse(data)
	if c.malformed = err != nil; c.malformed || file.Name != c.name { // under another name it is a resource, as in BOOT-INF
		return nil
	}
	c.describe(file)
	c.major = file.Major
	access, _ := c.declares(memberID("main", mainDescriptor))
	c.hasMain = access&classfile.Static != 0

	s.uses, s.seen = s.uses[:0], append(s.seen[:0], make([]classfile.Op, file.Constants())...)
	var scala scalaSigns
	note := func(name string) bool {
		scala.add(name)
		return s.note(c, name)
	}
	for _, name := range c.supers {
		note(name)
	}
	sites := file.CallSites()
	for _, m := range file.Methods {
		code := m.Code()
		for _, handler := range code.Handlers {
			note(handler.Class)
		}
		for at := range code.Instructions() {
			if s.seen[min(at.Constant, len(s.seen)-1)] == at.Op {
				continue
			}
			s.seen[min(at.Constant, len(s.seen)-1)] = at.Op
			for op, ref := range references(file, sites, at) {
				if note(ref.Class) {
					if u := useOf(op, ref); ref.Class != c.name || !c.has(u.member) {
						s.uses = append(s.uses, u)
					}
				}
			}
		}
	}
	for _, members := range [...][]classfile.Member{file.Fields, file.Methods} {
		for _, m := range members {
			for name := range classfile.ClassesIn(m.Descriptor) {
				note(name)
			}
		}
	}
	c.uses, c.scala = slices.Clone(s.uses), scala.version(file)
	return nil
}

// unknownSuper stands above a class that was not read, so that every member may be there.
const unknownSuper = "?"

func (c *class) has(member hash) bool {
	_, found := c.declares(member)
	return found || member == 0
}

// note records that c names a class, and reports whether that is on the class path.
func (s *scanner) note(c *class, name string) bool {
	if name == "" || strings.HasPrefix(name, "java/") {
		return false
	}
	c.usesSpark = c.usesSpark || strings.HasPrefix(name, "org/apache/spark/")
	id := hashOf(name)
	if s.classes[id] != nil {
		return true
	}
	if s.known[id] == 0 {
		s.known[id] = s.standingOf(name)
	}
	c.namesAbsent = c.namesAbsent || s.known[id] == absent
	return s.known[id] == installed
}

func (p *classPath) standingOf(name string) standing {
	switch {
	case p.new == nil || isJDK(name):
		return foreign
	case p.new.has(name):
		return installed
	case isCore(name) || p.old.has(name) || wasBundled(name) || packageOf(name) != "" && p.new.has(packageOf(name)):
		return absent
	}
	return foreign
}

// references yields what an instruction links, and the instruction that stands for each.
func references(file *classfile.Class, sites map[int]classfile.CallSite, at classfile.Instruction) iter.Seq2[classfile.Op, classfile.Reference] {
	return func(yield func(classfile.Op, classfile.Reference) bool) {
		if at.Op != classfile.InvokeDynamic {
			if ref := file.ReferenceAt(at.Constant); ref.Class != "" {
				yield(at.Op, ref)
			}
			return
		}
		for name := range classfile.ClassesIn(sites[at.Constant].Descriptor) {
			if !yield(classfile.LoadConstant, classfile.Reference{Class: name}) {
				return
			}
		}
		for _, handle := range sites[at.Constant].Handles {
			if ref := file.ReferenceAt(handle.Constant); ref.Class != "" && !yield(handle.Op, ref) {
				return
			}
		}
	}
}
