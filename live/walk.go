package live

import (
	"github.com/perfrep/perfrep/symtab"
	"github.com/perfrep/perfrep/unwind"
)

// A walk is the state of one call of a [Process]'s methods. It is used again,
// for the sake of its buffers and of the rules that its walker has cached.
type walk struct {
	space      *space
	mappings   mappings
	last       *mapping // most callers are in the file of their callee
	mayRefresh bool

	walker unwind.Walker
	frames []unwind.Frame
	named  []symtab.Frame
	stack  unwind.Snapshot // the caller's own
}

func (p *Process) beginWalk() (w *walk) {
	p.mu.Lock()
	if n := len(p.idle); n > 0 {
		w, p.idle = p.idle[n-1], p.idle[:n-1]
	} else {
		w = &walk{space: p.space}
	}
	p.mu.Unlock()
	w.mappings, w.last, w.mayRefresh = *p.space.current.Load(), nil, p.options.Refresh
	return w
}

func (p *Process) endWalk(w *walk) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, w)
}

// mapping returns the executable mapping at an address, or nil.
func (w *walk) mapping(pc unwind.Address) *mapping {
	if w.last != nil && w.last.start <= pc && pc < w.last.end {
		return w.last
	}
	if w.last = w.mappings.find(pc); w.last == nil && w.mayRefresh {
		w.mayRefresh = false
		if w.space.refresh() == nil { // of a process that is gone, the old ones are the best
			w.mappings = *w.space.current.Load()
			w.last = w.mappings.find(pc)
		}
	}
	return w.last
}

// Find implements [unwind.Code].
func (w *walk) Find(pc unwind.Address) unwind.Region {
	m := w.mapping(pc)
	if m == nil {
		return unwind.Region{}
	}
	region := unwind.Region{Offset: m.offsetOf(pc), Executable: true}
	if !m.file.isAnonymous() {
		region.Table = m.file.binary().rules
		region.MissingFile = region.Table == nil
	}
	return region
}

// place sets a frame's file and offset.
func (w *walk) place(f *Frame) {
	pc := f.PC
	if f.Return {
		pc--
	}
	if m := w.mapping(pc); m != nil {
		f.file, f.Path, f.Offset = m.file, m.file.path, m.offsetOf(f.PC)
	}
}
