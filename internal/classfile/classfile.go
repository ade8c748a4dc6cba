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
	Bridge    Access = 0x0040
	Varargs   Access = 0x0080
	Interface Access = 0x0200
	Abstract  Access = 0x0400
	Synthetic Access = 0x1000
)

// Class is a class file. Names are in internal form, such as java/lang/String.
type Class struct {
	Access          Access
	Name, Super     string
	Interfaces      []string
	Fields, Methods []Member
	Attributes      Attributes

	data []byte
	// constants holds the offset of each constant's tag.
	constants []int
}

// Member is a field or a method.
type Member struct {
	Access           Access
	Name, Descriptor string
	Attributes       Attributes
}

// Attribute is an attribute that is not decoded yet.
type Attribute struct {
	Name string
	Data []byte
}

// Attributes are those of one class or member.
type Attributes []Attribute

// Find returns the data of the named attribute, or nil.
func (as Attributes) Find(name string) []byte {
	for _, a := range as {
		if a.Name == name {
			return a.Data
		}
	}
	return nil
}

// ErrMalformed is the error for bytes that are no class file.
var ErrMalformed = errors.New("not a valid class file")

const (
	tagUTF8   = 1
	tagLong   = 5
	tagDouble = 6
	tagClass  = 7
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
	if n > len(r.data)-r.offset {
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
		return nil, ErrMalformed
	}
	r.uint(4) // the version
	c.constants = make([]int, r.uint(2))
	for i := 1; i < len(c.constants) && !r.failed; i++ {
		c.constants[i] = r.offset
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
		return nil, ErrMalformed
	}
	c.Access, c.Name, c.Super = Access(r.uint(2)), c.ClassAt(r.uint(2)), c.ClassAt(r.uint(2))
	for n := r.uint(2); n > 0 && !r.failed; n-- {
		c.Interfaces = append(c.Interfaces, c.ClassAt(r.uint(2)))
	}
	c.Fields, c.Methods, c.Attributes = c.members(r), c.members(r), c.attributes(r)
	if r.failed || c.Name == "" {
		return nil, ErrMalformed
	}
	return c, nil
}

func (c *Class) members(r *reader) (members []Member) {
	for n := r.uint(2); n > 0 && !r.failed; n-- {
		members = append(members, Member{Access(r.uint(2)), c.TextAt(r.uint(2)), c.TextAt(r.uint(2)), c.attributes(r)})
	}
	return members
}

func (c *Class) attributes(r *reader) (attributes Attributes) {
	for n := r.uint(2); n > 0 && !r.failed; n-- {
		attributes = append(attributes, Attribute{c.TextAt(r.uint(2)), r.bytes(r.uint(4))})
	}
	return attributes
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
		return string(data[2 : 2+int(binary.BigEndian.Uint16(data))])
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
