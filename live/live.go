// Package live unwinds the stacks of running Linux processes, and names their frames.
//
// A [Process] joins the walker of package unwind to a process's memory, its
// mappings and the very files behind them. Stopping a thread and fetching its
// registers is left to the caller. On other systems [Open] fails with
// [errors.ErrUnsupported].
package live

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/unwind"
)

// Caching says how a [Process] reads memory.
type Caching uint8

// The values of Caching. With a cache, call [Process.Clear] whenever the process has run.
const (
	Uncached    Caching = iota // a system call for each word
	SharedCache                // an [unwind.SharedPageCache]
	LocalCache                 // an [unwind.PageCache], so the Process belongs to one goroutine
)

// Options configure a [Process]. The zero value reads memory uncached and the
// mappings once, and gives all frames, without names.
type Options struct {
	Memory Caching

	// Refresh reads the mappings again, at most once in a walk, when an address
	// is in none that is executable, as with a library that was loaded later.
	Refresh bool

	MaxFrames int  // in one stack, not counting inlined calls; 0 means no limit
	Names     bool // pass each stack through [Process.Name]
	Inline    bool // with names come inlined calls and source lines, from DWARF

	Search dso.Search // where debug files are
}

// A Frame is a function's activation, or a call that was inlined into the next Frame.
type Frame struct {
	PC     unwind.Address
	Return bool // PC follows a call, so the names are those of PC-1

	Path   string        // of the mapped file, as the process sees it; empty for anonymous memory
	Offset unwind.Offset // of PC in that file; PC itself in anonymous memory

	Symbol  string // as the file spells it, so perhaps mangled; empty when unknown
	Plain   bool   // Symbol must not be demangled: it names Go or JIT code
	Inlined bool   // its code is part of the next frame's
	Source  string // empty when unknown
	Line    int

	file *file // as it was mapped during the walk
}

// A Process is a running process whose stacks can be walked. Unless it has a
// [LocalCache], its methods other than Close may be called concurrently.
type Process struct {
	options Options
	memory  *unwind.ProcessMemory
	cache   pageCache // nil if Uncached
	space   *space

	mu   sync.Mutex
	idle []*walk
}

type pageCache interface {
	unwind.Memory
	Clear()
}

// Open reads the mappings of a process, or of this one if pid is 0. It does not
// stop the process, but takes the permission to trace it; without that the
// error wraps [os.ErrPermission].
func Open(pid int, opts Options) (*Process, error) {
	if opts.Memory > LocalCache {
		return nil, fmt.Errorf("unknown kind of caching %d", opts.Memory)
	}
	if opts.MaxFrames < 0 {
		return nil, fmt.Errorf("negative limit of %d frames", opts.MaxFrames)
	}
	if pid == 0 {
		pid = os.Getpid()
	}
	memory, err := unwind.OpenMemory(pid)
	if err != nil {
		return nil, err
	}
	p := &Process{options: opts, memory: memory}
	if p.space, err = newSpace(pid, memory, opts.Search); err != nil {
		return nil, errors.Join(err, memory.Close())
	}
	switch opts.Memory {
	case SharedCache:
		p.cache = unwind.NewSharedPageCache(memory)
	case LocalCache:
		p.cache = unwind.NewPageCache(memory)
	case Uncached:
	}
	return p, nil
}

// Unwind appends the frames of a thread to dst, innermost first, and tells why
// there are no more. The thread must be stopped. Without Options.Names it
// allocates only to grow dst, and for code that it meets for the first time.
func (p *Process) Unwind(dst []Frame, regs *unwind.Registers) ([]Frame, unwind.End) {
	w := p.beginWalk()
	defer p.endWalk(w)
	var memory unwind.Memory = p.memory
	if p.cache != nil {
		memory = p.cache
	}
	var end unwind.End
	w.frames, end = w.walker.Walk(w.frames[:0], regs, memory, w, p.options.MaxFrames)
	return p.appendFrames(dst, w, w.frames), end
}

func (p *Process) appendFrames(dst []Frame, w *walk, frames []unwind.Frame) []Frame {
	dst = slices.Grow(dst, len(frames))
	before := len(dst)
	for _, frame := range frames {
		dst = append(dst, Frame{PC: frame.PC, Return: frame.Return})
		last := &dst[len(dst)-1]
		w.place(last)
		if p.options.Names {
			dst = p.appendNamed(dst[:len(dst)-1], w, *last)
		}
	}
	if p.options.Names {
		dst = dst[:before+len(p.dropStaleNames(dst[before:]))]
	}
	return dst
}

// Clear drops the cached memory.
func (p *Process) Clear() {
	if p.cache != nil {
		p.cache.Clear()
	}
}

// Close releases the files. The strings in frames stay valid.
func (p *Process) Close() error {
	return errors.Join(p.space.close(), p.memory.Close())
}
