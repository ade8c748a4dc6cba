package parquet

import (
	"encoding/binary"
	"slices"

	"github.com/parquet-go/bitpack"
)

// hybrid reads levels or dictionary indexes, which are runs of one repeated number and runs of bit-packed ones.
// It reads a batch at a time, since a page of a few bytes can hold millions.
type hybrid struct {
	rest  []byte
	width int
	// left counts the numbers that the present run still has.
	left   int
	packed bool
	value  int32
	// group holds the eight packed numbers of which a batch took only the first.
	group [8]int32
	spare []int32
}

func (h *hybrid) reset(encoded []byte, width int) {
	*h = hybrid{rest: slices.Grow(encoded, bitpack.PaddingInt32), width: width}
}

func (h *hybrid) read(dst []int32) error {
	for len(dst) > 0 {
		n := min(len(dst), h.left)
		switch {
		case len(h.spare) > 0:
			n = copy(dst, h.spare)
			h.spare = h.spare[n:]
		case n == 0:
			if err := h.startRun(); err != nil {
				return err
			}
		case !h.packed:
			fill(dst[:n], h.value)
			h.left -= n
		case n >= len(h.group):
			n -= n % len(h.group)
			h.unpack(dst[:n])
		default:
			h.spare = h.group[:min(len(h.group), h.left)]
			h.unpack(h.spare)
			n = 0
		}
		dst = dst[n:]
	}
	return nil
}

func (h *hybrid) unpack(dst []int32) {
	bitpack.Unpack(dst, h.rest, uint(h.width))
	h.rest, h.left = h.rest[(len(dst)*h.width+7)/8:], h.left-len(dst)
}

func (h *hybrid) startRun() error {
	header, n := binary.Uvarint(h.rest)
	size := (h.width + 7) / 8
	if n <= 0 || header > 1<<32 || h.width > 32 || n+size > len(h.rest) {
		return damaged("a page has fewer levels or indexes than it says")
	}
	h.rest, h.left, h.packed, h.value = h.rest[n:], int(header>>1), header&1 == 1, 0
	switch {
	case h.packed && h.width == 0:
		h.left, h.packed = 8*h.left, false
	case h.packed:
		h.left = min(8*h.left, 8*len(h.rest)/h.width) // some writers do not pad the last group
	default:
		for i, b := range h.rest[:size] {
			h.value |= int32(b) << (8 * i)
		}
		h.rest = h.rest[size:]
	}
	return nil
}

// skipRun passes over the next n numbers if they are known to be all the given one.
func (h *hybrid) skipRun(value int32, n int) bool {
	if h.left == 0 && len(h.spare) == 0 && h.startRun() != nil {
		return false
	}
	if h.packed || h.value != value || h.left < n {
		return false
	}
	h.left -= n
	return true
}

func fill[T any](s []T, value T) {
	if len(s) > 0 {
		s[0] = value
	}
	for n := 1; n < len(s); n *= 2 {
		copy(s[n:], s[:n])
	}
}
