// Package classfile reads JVM class files, as chapter 4 of the JVM specification lays them out.
package classfile

import (
	"encoding/binary"
	"errors"
)

// Access is a set of access flags.
type Access uint16

// The flags that sparklift reads.
const (
	Public    Access = 0x0001
	Private   Access = 0x0002
	Protected Access = 0x0004
	Static    Access = 0x0008
	Final     Access = 0x0010
	Varargs   Access = 0x0080
	Interface Access = 0x0200
	Abstract  Access = 0x0400
	Synthetic Access = 0x1000
)

// Class is a class file. Names are in internal form, such as java/lang/String.
type Class struct {
	// Major is the format's version: 52 for Java 8, and one more for each release since.
	Major           int
	Access          Access
	Name, Super     string
	Interfaces      []string
	Fields, Methods []Member
	Attributes      Attributes

	data []byte
	// text is a copy of the constant pool, of which every name is a part.
	text string
	// constants holds the offset of each constant's tag.
	constants []int32
}

// Member is a field or a method.
type Member struct {
	Access           Access
	Name, Descriptor string
	Attributes       Attributes
}

// Attributes are those of one class, member or method body, not decoded yet.
type Attributes struct {
	class *Class
	data  []byte
}

// Find returns the data of the named attribute, or nil.
func (as Attributes) Find(name string) []byte {
	r := reader{data: as.data}
	for n := r.uint(2); n > 0 && !r.failed; n-- {
		if found, data := as.class.TextAt(r.uint(2)), r.bytes(r.uint(4)); found == name {
			return data
		}
	}
	return nil
}

// errMalformed is the error for bytes that are no class file.
var errMalformed = errors.New("not a valid class file")

const (
	tagUTF8   = 1
	tagLong   = 5
	tagDouble = 6
	tagClass  = 7

	tagField           = 9
	tagMethod          = 10
	tagInterfaceMethod = 11
	tagNameAndType     = 12
	tagMethodHandle    = 15
	tagInvokeDynamic   = 18
)

// constantSizes holds the size of each kind of constant after its tag.
var constantSizes = [...]int{3: 4, 4: 4, 5: 8, 6: 8, 7: 2, 8: 2, 9: 4, 10: 4, 11: 4, 12: 4, 15: 3, 16: 2, 17: 4, 18: 4, 19: 2, 20: 2}

// reader gives zeros past the end, and remembers that it did.
type reader struct {
	data   []byte
	offset int
	failed bool
}

func (r *reader) bytes(n int) []byte {
	if n < 0 || n > len(r.data)-r.offset {
		r.failed, r.offset = true, len(r.data)
		return nil
	}
	r.offset += n
	return r.data[r.offset-n : r.offset]
}

func (r *reader) uint(size int) (n int) {
	for _, b := range r.bytes(size) {
		n = n<<8 | int(b)
	}
	return n
}

// Parse reads a class file. The result refers to data.
func Parse(data []byte) (*Class, error) {
	r, c := &reader{data: data}, &Class{data: data}
	if r.uint(4) != 0xCAFEBABE {
		return nil, errMalformed
	}
	r.uint(2) // the minor version
	c.Major = r.uint(2)
	c.constants = make([]int32, min(r.uint(2), len(data)))
	for i := 1; i < len(c.constants) && !r.failed; i++ {
		c.constants[i] = int32(r.offset)
		switch tag := r.uint(1); {
		case tag == tagUTF8:
			r.bytes(r.uint(2))
		case tag >= len(constantSizes) || constantSizes[tag] == 0:
			r.failed = true
		default:
			r.bytes(constantSizes[tag])
			if tag == tagLong || tag == tagDouble {
				i++
			}
		}
	}
	if r.failed {
		return nil, errMalformed
	}
	c.text = string(data[:r.offset])
	c.Access, c.Name, c.Super = Access(r.uint(2)), c.ClassAt(r.uint(2)), c.ClassAt(r.uint(2))
	for n := r.uint(2); n > 0 && !r.failed; n-- {
		c.Interfaces = append(c.Interfaces, c.ClassAt(r.uint(2)))
	}
	c.Fields, c.Methods, c.Attributes = c.members(r), c.members(r), c.attributes(r)
	if r.failed || c.Name == "" {
		return nil, errMalformed
	}
	return c, nil
}

func (c *Class) members(r *reader) []Member {
	const smallest = 8
	n := r.uint(2)
	members := make([]Member, 0, min(n, len(r.data)/smallest))
	for ; n > 0 && !r.failed; n-- {
		members = append(members, Member{Access(r.uint(2)), c.TextAt(r.uint(2)), c.TextAt(r.uint(2)), c.attributes(r)})
	}
	return members
}

func (c *Class) attributes(r *reader) Attributes {
	start := r.offset
	for n := r.uint(2); n > 0 && !r.failed; n-- {
		r.uint(2) // the name
		r.bytes(r.uint(4))
	}
	return Attributes{c, r.data[start:r.offset]}
}

// constant returns the bytes from after a constant's tag on, or nil if the constant has another tag.
func (c *Class) constant(index int, tag byte) []byte {
	if index <= 0 || index >= len(c.constants) || c.constants[index] == 0 || c.data[c.constants[index]] != tag {
		return nil
	}
	return c.data[c.constants[index]+1:]
}

// TextAt returns a text constant, in the JVM's modified UTF-8, or "".
func (c *Class) TextAt(index int) string {
	if data := c.constant(index, tagUTF8); data != nil {
		start := int(c.constants[index]) + 3
		return c.text[start : start+int(binary.BigEndian.Uint16(data))]
	}
	return ""
}

// ClassAt returns the name in a class constant, or "".
func (c *Class) ClassAt(index int) string {
	if data := c.constant(index, tagClass); data != nil {
		return c.TextAt(int(binary.BigEndian.Uint16(data)))
	}
	return ""
}

// Signature returns the generic signature among attributes, or "".
func (c *Class) Signature(attributes Attributes) string {
	return c.TextAt((&reader{data: attributes.Find("Signature")}).uint(2))
}

// SourceFile returns the name of the file that the class was compiled from, or "".
func (c *Class) SourceFile() string {
	return c.TextAt((&reader{data: c.Attributes.Find("SourceFile")}).uint(2))
}

// Constants returns the size of the constant pool, which is above every index into it.
func (c *Class) Constants() int { return len(c.constants) }
