package profile

import (
	"sync"
	"sync/atomic"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/sys/mmap"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/symtab"
	"github.com/perfrep/perfrep/unwind"
)

// A sampledFile is a file that has samples or stack frames, with its symbols.
type sampledFile struct {
	id    uint32
	file  *dso.File     // nil for addresses where nothing was mapped
	named bool          // its symbols are wanted
	table *symtab.Table // empty unless they are

	// rules loads the unwind table once. It is nil for a file that can't be had.
	rules      func() *unwind.Table
	rulesImage atomic.Pointer[[]byte] // what that reads, once it is loaded
	// binaryCFI loads, once, what tells whether functions have frame pointers.
	binaryCFI func() binaryCFI
}

// A fileSet numbers the sampled files, for all workers.
type fileSet struct {
	loader  *symtab.Loader
	opts    *Options
	loading sync.WaitGroup
	loaders chan struct{} // holds a token for each load that is under way

	mu     sync.Mutex
	byFile map[*dso.File]*sampledFile
	byID   []*sampledFile
}

func newFileSet(loader *symtab.Loader, opts *Options) *fileSet {
	return &fileSet{loader: loader, opts: opts, loaders: make(chan struct{}, maxLoaders), byFile: map[*dso.File]*sampledFile{}}
}

func (all *fileSet) wants(file *dso.File) bool { return all.opts.Named == nil || all.opts.Named(file) }

// get returns a file's entry, whose symbols are then loaded in the background.
func (all *fileSet) get(file *dso.File) *sampledFile {
	all.mu.Lock()
	defer all.mu.Unlock()
	if s := all.byFile[file]; s != nil {
		return s
	}
	s := &sampledFile{id: uint32(len(all.byID)), file: file, named: all.wants(file), table: new(symtab.Table)}
	if s.named {
		s.table = all.loader.Table(file)
	}
	s.rules = sync.OnceValue(func() *unwind.Table {
		return mmap.OrElse(nil, func() *unwind.Table { return s.loadRules(all.loader.Finder()) })
	})
	s.binaryCFI = sync.OnceValue(func() binaryCFI {
		return mmap.OrElse(binaryCFI{}, func() binaryCFI { return s.loadBinaryCFI(all.loader.Finder()) })
	})
	all.inBackground(func() { _ = s.table.Load() }) // merge collects the error
	if all.opts.needsDWARF() {
		all.inBackground(func() { _ = s.table.LoadDWARF() }) // without it a function is still one frame, with its name
	}
	all.byFile[file], all.byID = s, append(all.byID, s)
	return s
}

// usesDebugInfo reports whether the addresses of one function can stand for different frames.
func (s *sampledFile) usesDebugInfo(opts *Options) bool {
	return opts.needsDWARF() && s.table.LoadDWARF() == nil && (!opts.DWARFOnly || !s.table.UsesGoTables())
}

// at returns the file of a place. It may be called while workers add files.
func (all *fileSet) at(p place) *sampledFile {
	all.mu.Lock()
	defer all.mu.Unlock()
	return all.byID[p.region.fileID()]
}

func (s *sampledFile) is(kind dso.Kind) bool { return s.file != nil && s.file.Kind == kind }

// elfImage returns the content of a program or library, or nil.
func (s *sampledFile) elfImage(finder *dso.Finder) []byte {
	if !s.is(dso.Binary) && !s.is(dso.VDSO) {
		return nil
	}
	found, err := finder.Find(s.file)
	if err != nil {
		return nil
	}
	return found.Binary.Data
}

// jitDumpImage returns the content of a jitdump file, or nil.
func (s *sampledFile) jitDumpImage(finder *dso.Finder) []byte {
	if dump, _ := finder.FindJITDump(s.file); dump == nil { // the error comes again with the file's symbols
		return nil
	}
	found, _ := finder.Find(s.file) // as it did for the dump
	return found.Binary.Data
}

func (s *sampledFile) loadRules(finder *dso.Finder) *unwind.Table {
	if s.is(dso.JIT) {
		image := s.jitDumpImage(finder)
		s.rulesImage.Store(&image)
		rules, _ := unwind.NewJITTable(image) // without them there are frame pointers
		return rules
	}
	image := s.elfImage(finder)
	if image == nil {
		return nil
	}
	s.rulesImage.Store(&image)
	rules, _ := unwind.NewTable(image, func() []byte {
		debug, _ := finder.FindDWARF(s.file) // without one there are no more rules
		return debug.Data
	})
	return rules
}

// jitDump reads a jitdump file for the timeline, if its symbols are wanted.
func (all *fileSet) jitDump(file *dso.File) (*dso.JITDump, error) {
	if !all.wants(file) {
		return nil, nil
	}
	return all.loader.JITDump(file)
}

// wantsJITFile reports whether a record calls for a perf map or a jitdump file that is wanted.
func (all *fileSet) wantsJITFile(record perfdata.Record) bool {
	r, ok := record.(*perfdata.Mmap)
	if !ok {
		return false
	}
	file := dso.JITFileOf(r)
	return file != nil && all.wants(file)
}

// maxLoaders bounds the goroutines, threads and descriptors of a recording with very many files.
const maxLoaders = 64

func (all *fileSet) inBackground(load func()) {
	all.loaders <- struct{}{}
	all.loading.Go(func() {
		defer func() { <-all.loaders }()
		load()
	})
}

func (all *fileSet) close() {
	all.loading.Wait()
	_ = all.loader.Close() // only unmaps what was read
}
