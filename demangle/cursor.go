package demangle

// maxDepth is how deeply the parts of a name may nest.
const maxDepth = 500

// A cursor reads a mangled name. Failure is sticky and moves it to the end, so
// that a parser need only check once, when it is done.
type cursor struct {
	in     string
	pos    int
	depth  int
	failed bool
}

func (c *cursor) fail() { c.failed, c.pos = true, len(c.in) }

func (c *cursor) atEnd() bool { return c.pos == len(c.in) }

// descend and ascend bracket a recursive production.
func (c *cursor) descend() {
	if c.depth++; c.depth > maxDepth {
		c.fail()
	}
}

func (c *cursor) ascend() { c.depth-- }

// peek returns the next byte, or 0 at the end.
func (c *cursor) peek() byte {
	if c.pos < len(c.in) {
		return c.in[c.pos]
	}
	return 0
}

func (c *cursor) next() byte {
	if c.pos < len(c.in) {
		c.pos++
		return c.in[c.pos-1]
	}
	c.fail()
	return 0
}

// eat reads b if it is next.
func (c *cursor) eat(b byte) bool {
	if c.peek() != b {
		return false
	}
	c.pos++
	return true
}

func (c *cursor) expect(b byte) {
	if !c.eat(b) {
		c.fail()
	}
}

// before reports whether a list has more items. If terminator is next, it reads it.
func (c *cursor) before(terminator byte) bool { return !c.failed && !c.eat(terminator) }

func (c *cursor) take(n int) string {
	if n > len(c.in)-c.pos {
		c.fail()
		return ""
	}
	c.pos += n
	return c.in[c.pos-n : c.pos]
}

func (c *cursor) takeWhile(class func(byte) bool) string {
	return c.take(span(c.in[c.pos:], class))
}

// takeUntil reads up to the next b, or else to the end.
func (c *cursor) takeUntil(b byte) string {
	before, _ := cutBefore(c.in[c.pos:], b)
	c.pos += len(before)
	return before
}

// length reads a decimal number. It has no leading zeros, so a digit after a
// "0" belongs to whatever follows.
func (c *cursor) length() int {
	if !isDigit(c.peek()) {
		c.fail()
		return 0
	}
	n := int(c.next() - '0')
	for n != 0 && n < MaxLength && isDigit(c.peek()) {
		n = n*10 + int(c.next()-'0')
	}
	return n
}
