package classfile

// AnnotationText returns the strings in the class's run-time annotation of the
// given descriptor, joined. Scala stores a class's source-level signature so.
func (c *Class) AnnotationText(descriptor string) (text string) {
	r := &reader{data: c.Attributes.Find("RuntimeVisibleAnnotations")}
	for n := r.uint(2); n > 0 && !r.failed; n-- {
		name := c.TextAt(r.uint(2))
		if text = c.annotationValues(r, 0); name == descriptor {
			return text
		}
	}
	return ""
}

func (c *Class) annotationValues(r *reader, depth int) (text string) {
	for n := r.uint(2); n > 0 && !r.failed; n-- {
		r.uint(2) // the element's name
		text += c.annotationValue(r, depth)
	}
	return text
}

func (c *Class) annotationValue(r *reader, depth int) (text string) {
	const maxDepth = 16
	r.failed = r.failed || depth > maxDepth
	switch r.uint(1) {
	case 's':
		return c.TextAt(r.uint(2))
	case 'e':
		r.uint(4)
	case '@':
		r.uint(2)
		c.annotationValues(r, depth+1)
	case '[':
		for n := r.uint(2); n > 0 && !r.failed; n-- {
			text += c.annotationValue(r, depth+1)
		}
	default:
		r.uint(2)
	}
	return text
}
