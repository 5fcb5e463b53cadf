package dso

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"

	"github.com/perfrep/perfrep/internal/obj/unnamed"
	"github.com/perfrep/perfrep/internal/sys/debuginfod"
	"github.com/perfrep/perfrep/internal/sys/host"
	"github.com/perfrep/perfrep/internal/sys/once"
	"github.com/perfrep/perfrep/internal/sys/procmaps"
	"github.com/perfrep/perfrep/internal/text/errset"
	"github.com/perfrep/perfrep/perfdata"
)

// A Finder finds the files that one recording names, and keeps them open until
// Close. Its methods, except Close, may be called concurrently.
//
// Its errors wrap one of this package's, or one of the operating system.
type Finder struct {
	search     Search
	cache      *Cache // may be nil
	host       *localHost
	index      index
	debuginfod func() (*debuginfod.Client, error)

	givenKallsyms *kallsymsFile // Search.Kallsyms
	givenVMLinux  *image        // Search.VMLinux

	recording atomic.Pointer[recording]
	kernel    atomic.Pointer[File]

	found     once.Map[*File, Found]
	binaries  once.Map[*File, images]
	dwarf     once.Map[*File, Image]
	jitDumps  once.Map[*File, *JITDump]
	kallsyms  once.Map[string, *kallsymsFile] // by path
	downloads once.Map[downloadKey, string]
	roots     once.Map[int32, string]             // by PID
	mappings  once.Map[int32, []procmaps.Mapping] // by PID

	passedOver errset.Set

	mu     sync.Mutex
	open   []io.Closer
	linked map[linkedKey][]*image // the dwz, .dwo and .dwp files among open
}

// An Image is the content of a file, valid until its [Finder] is closed.
//
// Data is mostly mapped, not copied, so reading it faults if the file is
// truncated. See [runtime/debug.SetPanicOnFault].
type Image struct {
	Path string // where it was found
	Data []byte
}

// Found is what a [Finder] has for a [File].
type Found struct {
	BuildID perfdata.BuildID // of Binary; empty if it has none

	// Binary is the ELF file that ran, decompressed if need be, or its debug file
	// if that is all there is. For JIT code it is the perf map or jitdump file.
	Binary Image
	// Symbols is the copy or debug file with the best symbol table. It may equal Binary.
	Symbols Image
	// Kallsyms is set in place of both for a Kernel or Module that only a list in
	// the form of /proc/kallsyms describes. A Module's has only its own lines, at
	// the recorded addresses. A Kernel's may be from another boot: see [File.Anchor].
	Kallsyms Image

	// DebugFileErr tells of a damaged debug file that might have had more symbols,
	// and DebuginfodErr why the servers had none. Either may be nil.
	DebugFileErr, DebuginfodErr error
}

// NewFinder returns a Finder that looks where s says. It fails if a file or
// folder that s names can't be read.
func NewFinder(s Search) (*Finder, error) { return newFinder(s, nil) }

func newFinder(s Search, cache *Cache) (*Finder, error) {
	s, err := s.withDefaults()
	if err != nil {
		return nil, err
	}
	fd := &Finder{search: s, cache: cache, host: newLocalHost(host.New()), index: cache.indexOf(s.BinaryPaths)}
	fd.debuginfod = sync.OnceValues(func() (*debuginfod.Client, error) { return debuginfod.New(s.DebuginfodURLs) })
	fd.SetHeader(new(perfdata.Header))
	if err := fd.openGiven(); err != nil {
		return nil, errors.Join(err, fd.Close())
	}
	return fd, nil
}

func (fd *Finder) openGiven() (err error) {
	if fd.search.Kallsyms != "" {
		if fd.givenKallsyms, err = fd.openKallsyms(fd.search.Kallsyms, os.Open); err != nil { // it may be a pipe
			return fmt.Errorf("kallsyms: %w", err)
		}
	}
	if fd.search.VMLinux != "" {
		if fd.givenVMLinux, err = openImage(fd.search.VMLinux); err != nil {
			return fmt.Errorf("vmlinux: %w", err)
		}
		fd.keepOpen(fd.givenVMLinux)
	}
	return nil
}

// SetHeader tells fd the build IDs, machine and times of the recording. Call it
// before the first search, and again when a pipe's header has grown.
func (fd *Finder) SetHeader(h *perfdata.Header) { fd.recording.Store(newRecording(h)) }

// SetKernel tells fd the result of [Timeline.Kernel]. That shows more surely than
// the header whether the running kernel's vdso and modules are the recorded
// ones, so call it before searching for those.
func (fd *Finder) SetKernel(f *File) { fd.kernel.Store(f) }

// RecordedID returns the build ID that f's mapping or the header gives it, or "".
func (fd *Finder) RecordedID(f *File) perfdata.BuildID { return fd.recording.Load().idOf(f).raw }

// Find finds the content and the symbols of f, once for each File. Anon and
// BPF files have neither.
func (fd *Finder) Find(f *File) (Found, error) {
	found, err := fd.found.Get(f, func() (Found, error) {
		switch rec := fd.recording.Load(); f.Kind {
		case Binary, VDSO:
			return fd.findBinary(rec, f)
		case Kernel:
			return fd.findKernel(rec, f)
		case Module:
			return fd.findModule(rec, f)
		case JIT:
			return fd.findJIT(rec, f)
		default:
			return Found{}, fmt.Errorf("%s: %w", f.Path, ErrNotFound)
		}
	})
	return found, unnamed.ChangedIsDamaged(err)
}

// PassedOver lists the damaged debug files that fd has met so far, and found no intact copy of.
func (fd *Finder) PassedOver() []error { return fd.passedOver.Sorted() }

func (fd *Finder) keepOpen(c io.Closer) {
	fd.mu.Lock()
	defer fd.mu.Unlock()
	fd.open = append(fd.open, c)
}

// Close unmaps the files. No [Image] may be used afterwards.
func (fd *Finder) Close() (err error) {
	for _, c := range fd.open {
		err = errors.Join(err, c.Close())
	}
	fd.open, fd.linked = nil, nil
	return err
}
