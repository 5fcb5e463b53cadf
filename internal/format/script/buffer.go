package script

import (
	"io"
)

// lineBuffer gathers lines, and keeps the first error of writing them.
type lineBuffer struct {
	out  io.Writer
	text []byte
	err  error
}

// flushSize is what a pipe holds.
const flushSize = 64 << 10

func (l *lineBuffer) flushIfFull() {
	if len(l.text) >= flushSize {
		l.flush()
	}
}

func (l *lineBuffer) flush() {
	if l.err == nil && len(l.text) > 0 {
		_, l.err = l.out.Write(l.text)
	}
	l.text = l.text[:0]
}
