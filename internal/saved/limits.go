package saved

import (
	"fmt"
	"io"
	"strings"
)

// An input is held in memory, and so is something for each of its lines.
const (
	maxSize  = 1 << 30
	maxLines = 1 << 24
	maxDepth = 1 << 20 // of a folded stack
)

// Rows inherit the names of pinned keys and of their parents, so a small input
// could have one huge name read for each of many rows. Together the rows may
// have nameAllowance bytes of names, and namesPerByte for each byte of the input.
const (
	nameAllowance = 16 << 20
	namesPerByte  = 32
)

// readAtMost reads all of r, unless that is more than limit bytes.
func readAtMost(r io.Reader, limit int) (string, error) {
	// Pieces, unlike one growing buffer, take no more memory than they hold.
	var pieces []string
	buffer := make([]byte, 64<<10)
	for size := 0; ; {
		n, err := r.Read(buffer)
		if size += n; size > limit {
			return "", fmt.Errorf("it is larger than %d MiB, the limit for a saved run", limit>>20)
		}
		switch pieces = append(pieces, string(buffer[:n])); {
		case err == io.EOF:
			return strings.Join(pieces, ""), nil
		case err != nil:
			return "", err
		}
	}
}

// A nameBudget is how many more bytes of names the rows may have.
type nameBudget int64

func (d *document) nameBudget() nameBudget { return nameAllowance + namesPerByte*nameBudget(d.size) }

func (b *nameBudget) spend(p *place) error {
	for _, name := range [...]string{p.comm, p.thread.Name, p.process.Name, p.dso, p.symbol, p.srcline, p.srcfile} {
		*b -= nameBudget(len(name))
	}
	if *b < 0 {
		return fmt.Errorf("its rows repeat names that add up to more than %d times its size, the limit for a saved run", namesPerByte)
	}
	return nil
}
