package saved

import (
	"fmt"
	"io"
)

// The distinct parts of a text are held in memory, and so is something for each of its lines.
const (
	maxSize  = 1 << 30
	maxLines = 1 << 24
	maxDepth = 1 << 20 // of a stack
)

// Rows inherit the names of pinned keys and of their parents, so a small input
// could have one huge name read for each of many rows. Together the rows may
// have nameAllowance bytes of names, and namesPerByte for each byte of the input.
const (
	nameAllowance = 16 << 20
	namesPerByte  = 32
)

// A limitedReader fails past its limit, where [io.LimitedReader] would just end.
type limitedReader struct {
	io.Reader
	size, limit int
}

func atMost(r io.Reader, limit int) io.Reader { return &limitedReader{Reader: r, limit: limit} }

func (r *limitedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if r.size += n; r.size > r.limit {
		return 0, fmt.Errorf("it is larger than %d MiB, the limit for a saved run of its kind", r.limit>>20)
	}
	return n, err
}

// A nameBudget is how many more bytes of names the rows may have.
type nameBudget int64

func newNameBudget(size int) nameBudget { return nameAllowance + namesPerByte*nameBudget(size) }

func (b *nameBudget) spend(p *rowKeys) error {
	for _, name := range [...]string{p.comm, p.thread.Name, p.process.Name, p.dso, p.symbol, p.srcline, p.srcfile} {
		*b -= nameBudget(len(name))
	}
	for _, label := range p.labels {
		*b -= nameBudget(len(label.Value))
	}
	if *b < 0 {
		return fmt.Errorf("its rows repeat names that add up to more than %d times its size, the limit for a saved run", namesPerByte)
	}
	return nil
}
