package classfile

import (
	"encoding/binary"
	"iter"
)

// Op is an instruction's opcode.
type Op byte

// The instructions that name a constant.
const (
	LoadConstant    Op = 0x12
	GetStatic       Op = 0xb2
	PutStatic       Op = 0xb3
	GetField        Op = 0xb4
	PutField        Op = 0xb5
	InvokeVirtual   Op = 0xb6
	InvokeSpecial   Op = 0xb7
	InvokeStatic    Op = 0xb8
	InvokeInterface Op = 0xb9
	InvokeDynamic   Op = 0xba
	New             Op = 0xbb
	newArray        Op = 0xbd
	checkCast       Op = 0xc0
	instanceOf      Op = 0xc1
	newMultiArray   Op = 0xc5
)

const (
	loadWideConstant Op = 0x13
	increment        Op = 0x84
	firstBranch      Op = 0x99
	lastBranch       Op = 0xa8
	tableSwitch      Op = 0xaa
	lookupSwitch     Op = 0xab
	firstReturn      Op = 0xac
	lastReturn       Op = 0xb1
	throw            Op = 0xbf
	wide             Op = 0xc4
	ifNull           Op = 0xc6
	ifNonNull        Op = 0xc7
	wideGoto         Op = 0xc8
)

// IsStatic reports whether the instruction wants a static member.
func (op Op) IsStatic() bool { return op == GetStatic || op == PutStatic || op == InvokeStatic }

// Code is a method's body.
type Code struct {
	Handlers []Handler

	bytes      []byte
	attributes Attributes
}

// Handler catches what the instructions from Start up to End throw. Class is "" for a finally block.
type Handler struct {
	Start, End, Target int
	Class              string
}

// Code returns a method's body, which is empty if it has none.
func (m Member) Code() Code {
	r := reader{data: m.Attributes.Find("Code")}
	r.uint(4) // the sizes of the stack and the locals
	code := Code{bytes: r.bytes(r.uint(4))}
	for n := r.uint(2); n > 0 && !r.failed; n-- {
		code.Handlers = append(code.Handlers, Handler{r.uint(2), r.uint(2), r.uint(2), m.Attributes.class.ClassAt(r.uint(2))})
	}
	code.attributes = m.Attributes.class.attributes(&r)
	return code
}

// Line returns the source line of the instruction at an offset, or 0 if the compiler did not record it.
func (c Code) Line(offset int) (line int) {
	r, nearest := reader{data: c.attributes.Find("LineNumberTable")}, -1
	for n := r.uint(2); n > 0 && !r.failed; n-- {
		if start, number := r.uint(2), r.uint(2); start <= offset && start > nearest {
			nearest, line = start, number
		}
	}
	return line
}

// Instruction is one that names a constant.
type Instruction struct {
	Op       Op
	Constant int
	Offset   int
	// Conditional means that the method can return without having run it.
	Conditional bool
}

// Instructions yields those that name a constant, in order. It stops where the code is malformed.
func (c Code) Instructions() iter.Seq[Instruction] {
	return func(yield func(Instruction) bool) {
		// What lies before skippedTo can be jumped over, and what follows a return or the last throw is a side path.
		skippedTo, mayHaveLeft := 0, false
		for at := 0; at < len(c.bytes); {
			op, rest := Op(c.bytes[at]), c.bytes[at:]
			size, jump := measure(rest, at)
			if size <= 0 || size > len(rest) {
				return
			}
			constant := 0
			switch {
			case op == LoadConstant:
				constant = int(rest[1])
			case op == loadWideConstant:
				op, constant = LoadConstant, int(binary.BigEndian.Uint16(rest[1:]))
			case op >= GetStatic && op <= New, op == newArray, op == checkCast, op == instanceOf, op == newMultiArray:
				constant = int(binary.BigEndian.Uint16(rest[1:]))
			case op >= firstReturn && op <= lastReturn, op == throw && at >= skippedTo:
				mayHaveLeft = true
			}
			if constant != 0 && !yield(Instruction{op, constant, at, mayHaveLeft || at < skippedTo}) {
				return
			}
			skippedTo, at = max(skippedTo, at+jump), at+size
		}
	}
}

// measure returns the size of the instruction that code starts with, and how far forward it can jump.
func measure(code []byte, at int) (size, jump int) {
	op := Op(code[0])
	if size = int(instructionSizes[op] - '0'); size > len(code) {
		return 0, 0
	}
	switch {
	case op >= firstBranch && op <= lastBranch, op == ifNull, op == ifNonNull:
		return size, int(int16(binary.BigEndian.Uint16(code[1:])))
	case op == wideGoto:
		return size, int(int32(binary.BigEndian.Uint32(code[1:])))
	case op == wide && Op(code[1]) == increment:
		return 6, 0
	case op == tableSwitch, op == lookupSwitch:
		return measureSwitch(code, at)
	}
	return size, 0
}

func measureSwitch(code []byte, at int) (size, jump int) {
	r := reader{data: code}
	r.bytes(4 - at%4) // the opcode and its padding
	signed := func() int { return int(int32(r.uint(4))) }
	jump = signed()
	cases, isTable := signed(), Op(code[0]) == tableSwitch
	if isTable {
		cases = signed() - cases + 1
	}
	for ; cases > 0 && !r.failed; cases-- {
		if !isTable {
			signed() // the case's value
		}
		jump = max(jump, signed())
	}
	if r.failed {
		return 0, 0
	}
	return r.offset, jump
}

// instructionSizes holds a digit for each opcode: its size, the least one if that varies, or 0 if there is no such instruction.
const instructionSizes = "" +
	"1111111111111111" + "2323322222111111" + "1111111111111111" + "1111112222211111" +
	"1111111111111111" + "1111111111111111" + "1111111111111111" + "1111111111111111" +
	"1111311111111111" + "1111111113333333" + "3333333332111111" + "1133333335532311" +
	"3311443355000000" + "0000000000000000" + "0000000000000000" + "0000000000000000"
