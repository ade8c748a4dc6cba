package outputs

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"sparklift/wrap/compare"
)

// The opcodes of Python's pickle that need more than their name. Lib/pickletools.py describes them all.
const (
	pickleProtocol    = 0x80
	pickleFrame       = 0x95
	pickleMemoize     = 0x94
	pickleStackGlobal = 0x93
	pickleGlobal      = 'c'
	pickleFloat       = 'G'
	pickleInt         = 'J'
	pickleLong        = 0x8a
	pickleStop        = '.'

	pickleTexts = "X\x8c"
	pickleBytes = "BC"
	picklePuts  = "qr"
	pickleGets  = "hj"
	// pickleBare take no operand.
	pickleBare = "()012NRabdelstu]}\x81\x85\x86\x87\x88\x89\x8f\x90\x91\x92\x93\x94."
	// pickleCounted have an operand that gives the length of their content.
	pickleCounted = pickleTexts + pickleBytes + "\x8a\x8b\x96"

	pickledTimeLength = 10
)

// operandSize returns the bytes that follow an opcode of the protocols 2 to 5.
func operandSize(opcode byte) (size int, isKnown bool) {
	for size, opcodes := range [...]string{0: pickleBare, 1: "CKhq\x80\x8a\x8c", 2: "M", 4: "BJXjr\x8b", 8: "G\x95\x96"} {
		if strings.IndexByte(opcodes, opcode) >= 0 {
			return size, true
		}
	}
	return 0, false
}

// planPickles reports whether two files are pickles that have got their verdict.
func (c *comparison) planPickles(name string, old, candidate []byte) (isJudged bool) {
	oldLines, isOldPickle := pickleLines(old)
	newLines, isNewPickle := pickleLines(candidate)
	if !isOldPickle || !isNewPickle {
		return false
	}
	// Each protocol has its own way with a set, and each release of a library with its objects.
	mayBeSpelledOtherwise := old[1] != candidate[1] || slices.ContainsFunc(oldLines, namesLibrarysClass)
	if verdict, _ := c.judgeLines(oldLines, newLines); verdict == compare.Different && mayBeSpelledOtherwise {
		return false
	}
	if c.reportLines(name, "in the pickle, entry", oldLines, newLines) == compare.Same {
		c.hasEqualBytes = c.hasEqualBytes || c.new.Journal.RowsRead > 0
	}
	return true
}

// pickleReader spells a pickle as words, without running it. It leaves out what the protocols 3 to 5 write differently.
type pickleReader struct {
	rest  []byte
	words []string
	// memo has the word for each stored value: a string or a class itself, or the number of an object.
	memo    []string
	objects int
}

// pickleLines returns a pickle as text, in which each string starts a line, so that a key labels its value.
func pickleLines(content []byte) (lines []string, isPickle bool) {
	if len(content) == 0 || content[0] != pickleProtocol || content[len(content)-1] != pickleStop {
		return nil, false
	}
	r := &pickleReader{rest: content}
	for len(r.rest) > 0 {
		if !r.readOpcode() {
			return nil, false
		}
	}
	return strings.Split(strings.Join(r.words, " "), "\n"), true
}

func (r *pickleReader) take(count uint64) (taken []byte, isWhole bool) {
	if count > uint64(len(r.rest)) {
		return nil, false
	}
	taken, r.rest = r.rest[:count], r.rest[count:]
	return taken, true
}

func (r *pickleReader) readOpcode() (isRead bool) {
	opcode := r.rest[0]
	if r.rest = r.rest[1:]; opcode == pickleGlobal {
		return r.readGlobal()
	}
	size, isKnown := operandSize(opcode)
	operand, isWhole := r.take(uint64(size))
	var padded [8]byte
	copy(padded[:], operand)
	number := binary.LittleEndian.Uint64(padded[:])
	if isWhole && strings.IndexByte(pickleCounted, opcode) >= 0 {
		operand, isWhole = r.take(number)
	}
	return isKnown && isWhole && r.add(opcode, number, operand)
}

func (r *pickleReader) readGlobal() (isRead bool) {
	parts := bytes.SplitN(r.rest, []byte("\n"), 3)
	if len(parts) < 3 {
		return false
	}
	r.words, r.rest = append(r.words, classWord(textWord(parts[0]), textWord(parts[1]))), parts[2]
	return true
}

func (r *pickleReader) add(opcode byte, number uint64, operand []byte) (isValid bool) {
	isOneOf := func(opcodes string) bool { return strings.IndexByte(opcodes, opcode) >= 0 }
	last := len(r.words) - 1
	switch {
	case opcode == pickleProtocol:
		r.memo = nil // a file may hold several pickles
	case opcode == pickleFrame:
	case opcode == pickleMemoize || isOneOf(picklePuts):
		return last >= 0 && (opcode == pickleMemoize || number == uint64(len(r.memo))) && r.store(r.words[last])
	case isOneOf(pickleGets):
		if number >= uint64(len(r.memo)) {
			return false
		}
		r.words = append(r.words, r.memo[number])
	case opcode == pickleStackGlobal:
		if last < 1 {
			return false
		}
		r.words = append(r.words[:last-1], classWord(r.words[last-1], r.words[last]))
	default:
		r.words = append(r.words, r.wordOf(opcode, number, operand))
	}
	return true
}

func (r *pickleReader) store(word string) bool {
	if !strings.HasPrefix(word, "\n") {
		r.objects++
		word = fmt.Sprintf("<object %d>", r.objects)
	}
	r.memo = append(r.memo, word)
	return true
}

func (r *pickleReader) wordOf(opcode byte, number uint64, operand []byte) string {
	isTime := len(r.words) > 0 && r.words[len(r.words)-1] == classWord(textWord([]byte("datetime")), textWord([]byte("datetime")))
	switch {
	case strings.IndexByte(pickleTexts, opcode) >= 0:
		return textWord(operand)
	case strings.IndexByte(pickleBytes, opcode) >= 0 && isTime && len(operand) == pickledTimeLength:
		micros := int(operand[7])<<16 | int(binary.BigEndian.Uint16(operand[8:]))
		return fmt.Sprintf("%d-%02d-%02d %02d:%02d:%02d.%06d",
			binary.BigEndian.Uint16(operand), operand[2], operand[3], operand[4], operand[5], operand[6], micros)
	case opcode == pickleInt || opcode == pickleLong:
		return signedNumber(operand)
	case strings.IndexByte(pickleCounted, opcode) >= 0:
		return fmt.Sprintf("<%+q %x>", opcode, sha256.Sum256(operand))
	case opcode == pickleFloat:
		return strconv.FormatFloat(math.Float64frombits(binary.BigEndian.Uint64(operand)), 'f', -1, 64) + " as a float"
	case len(operand) > 0:
		return strconv.FormatUint(number, 10)
	}
	return fmt.Sprintf("%+q", opcode)
}

func textWord(text []byte) string { return "\n" + strconv.Quote(string(text)) + ":" }

func classWord(module, name string) string {
	return "\nclass " + strings.Trim(module, "\n:") + "." + strings.Trim(name, "\n:")
}

func namesLibrarysClass(line string) bool {
	return strings.HasPrefix(line, "class ") && !strings.HasPrefix(line, `class "datetime"`)
}

// signedNumber reads two's complement, lowest byte first.
func signedNumber(operand []byte) string {
	highestFirst := slices.Clone(operand)
	slices.Reverse(highestFirst)
	number := new(big.Int).SetBytes(highestFirst)
	if len(operand) > 0 && highestFirst[0] >= 0x80 {
		number.Sub(number, new(big.Int).Lsh(big.NewInt(1), uint(8*len(operand))))
	}
	return number.String()
}
