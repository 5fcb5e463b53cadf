// Package prefetch issues CPU prefetch instructions, for which Go has no public API.
package prefetch

import "unsafe"

const (
	distance    = 3072 // about what a walk covers while one fetch is under way
	step        = 1024 // how far a walk goes between two requests
	requestSize = step + step/2
)

// A Walk follows a reader through a slice of records. Each tells where the next
// one is, so without help the CPU would wait for them one at a time.
type Walk struct {
	due int // the next request is due when less than this remains
}

// Start returns a Walk that is at the start of data.
func Start(data []byte) Walk { return Walk{len(data) + 1} }

// Jump is Start for data that no earlier walk has led up to.
func Jump(data []byte) Walk {
	if len(data) > 0 {
		lines(&data[0], min(len(data), distance))
	}
	return Start(data)
}

// At tells that rest is what remains to be read.
func (w *Walk) At(rest []byte) {
	if len(rest) < w.due {
		w.request(rest)
	}
}

// request is kept out of line so that At can be inlined.
//
//go:noinline
func (w *Walk) request(rest []byte) {
	if w.due = len(rest) - step; len(rest) >= distance+requestSize {
		lines(&rest[distance], requestSize)
	}
}

// Value prefetches the first cache line of a value.
func Value[T any](p *T) { lines((*byte)(unsafe.Pointer(p)), 1) }
