package data

// A run of values is its shape, which must match exactly, and its finite floating-point numbers, which may differ a little.

// Unzip appends the values without their floats' payloads to shape, and those payloads to floats.
func (vs Values) Unzip(shape, floats []byte) (outShape, outFloats []byte) {
	copied := 0
	for at := 0; at < len(vs); {
		start, end := measure(vs, at)
		if tag := Tag(vs[at]); tag.isFloat() {
			shape, floats, copied = append(shape, vs[copied:start]...), append(floats, vs[start:end]...), end
		} else if tag >= TagList {
			end = start // on to its members
		}
		at = end
	}
	return append(shape, vs[copied:]...), floats
}

// Holes are the places of a shape's floats.
type Holes struct {
	Tags []Tag
	ends []int
}

// Find looks at a shape.
func (h *Holes) Find(shape []byte) {
	h.Tags, h.ends = h.Tags[:0], h.ends[:0]
	for at := 0; at < len(shape); {
		start, end := measure(shape, at)
		if tag := Tag(shape[at]); tag.isFloat() {
			h.Tags, h.ends, end = append(h.Tags, tag), append(h.ends, start), start
		} else if tag >= TagList {
			end = start
		}
		at = end
	}
}

// Zip appends the values that have the shape, and these floats in its holes.
func (h *Holes) Zip(dst, shape []byte, floats []float64) Values {
	copied := 0
	for i, end := range h.ends {
		dst, copied = AppendSortable(append(dst, shape[copied:end]...), floats[i]), end
	}
	return append(dst, shape[copied:]...)
}

func (t Tag) isFloat() bool { return t == TagDouble || t == TagFloat }
