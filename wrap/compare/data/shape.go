package data

// A run of values is its shape, which must match exactly, and its finite floating-point numbers, which may differ a little.

// Unzip appends the values without their floats' payloads to shape, and those payloads to floats.
func (vs Values) Unzip(shape, floats []byte) (outShape, outFloats []byte) {
	copied := 0
	for at := 0; at < len(vs); {
		tag, next := step(vs, at)
		if tag.isFloat() {
			shape, floats, copied = append(shape, vs[copied:at+2]...), append(floats, vs[at+2:next]...), next
		}
		at = next
	}
	return append(shape, vs[copied:]...), floats
}

// Zip appends the values that have this shape and these floats.
func Zip(dst, shape []byte, floats []float64) Values {
	copied := 0
	eachFloat(shape, func(_ Tag, end int) {
		dst, floats, copied = AppendSortable(append(dst, shape[copied:end]...), floats[0]), floats[1:], end
	})
	return append(dst, shape[copied:]...)
}

// FloatTags appends the tag of each float of a shape.
func FloatTags(dst []Tag, shape []byte) []Tag {
	eachFloat(shape, func(tag Tag, _ int) { dst = append(dst, tag) })
	return dst
}

func eachFloat(shape []byte, visit func(tag Tag, end int)) {
	for at := 0; at < len(shape); {
		tag, next := step(shape, at)
		if tag.isFloat() {
			next = at + 2
			visit(tag, next)
		}
		at = next
	}
}

// step goes over a scalar, or into a list, map or struct.
func step(b []byte, at int) (tag Tag, next int) {
	header, size := measure(b[at:])
	if tag = Tag(b[at]); tag >= TagList {
		size = 0
	}
	return tag, at + header + size
}

func (t Tag) isFloat() bool { return t == TagDouble || t == TagFloat }
