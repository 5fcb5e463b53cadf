package live

import (
	"errors"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/sys/mmap"
	"github.com/perfrep/perfrep/internal/sys/procmaps"
	"github.com/perfrep/perfrep/symtab"
	"github.com/perfrep/perfrep/unwind"
)

// A space is the code that a process has mapped.
type space struct {
	pid     int
	memory  unwind.Memory
	loader  *symtab.Loader
	jit     jitMap
	current atomic.Pointer[mappings]

	refreshing sync.Mutex
	files      map[fileKey]*file

	mu     sync.Mutex
	opened []*mmap.File
}

// A mapping is a range of executable addresses.
type mapping struct {
	start, end unwind.Address
	offset     unwind.Offset
	file       *file
}

func (m *mapping) offsetOf(pc unwind.Address) unwind.Offset {
	return m.offset + unwind.Offset(pc-m.start)
}

// mappings are sorted, and never change.
type mappings []mapping

func (ms mappings) find(pc unwind.Address) *mapping {
	i := sort.Search(len(ms), func(i int) bool { return ms[i].end > pc })
	if i == len(ms) || pc < ms[i].start {
		return nil
	}
	return &ms[i]
}

type fileKey struct {
	device, inode uint64
	path          string
}

func keyOf(m procmaps.Mapping) fileKey { return fileKey{m.Device, m.Inode, m.Path} }

// A file is what a mapping shows. It outlasts a refresh.
type file struct {
	path   string
	binary func() *binary // nil for anonymous memory
}

func (f *file) isAnonymous() bool { return f.binary == nil }

var anonymous = new(file)

func newSpace(pid int, memory unwind.Memory, search dso.Search) (*space, error) {
	loader, err := symtab.NewLoader(search)
	if err != nil {
		return nil, err
	}
	s := &space{pid: pid, memory: memory, loader: loader, files: map[fileKey]*file{}}
	s.jit.pid, s.jit.search = pid, search
	if err := s.refresh(); err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

// refresh reads the process's mappings.
func (s *space) refresh() error {
	s.refreshing.Lock()
	defer s.refreshing.Unlock()
	all, err := procmaps.Read(s.pid)
	if err != nil {
		return err
	}
	var code mappings
	for i, m := range all {
		if !m.Exec {
			continue
		}
		entry := mapping{m.Start, m.End, unwind.Offset(m.Start), anonymous}
		if !holdsGeneratedCode(m) {
			entry.offset, entry.file = m.Offset, s.file(m, all)
		} else if text, ok := s.remappedText(all, i); ok {
			entry = text
		}
		code = append(code, entry)
	}
	s.current.Store(&code)
	return nil
}

func (s *space) file(m procmaps.Mapping, all []procmaps.Mapping) *file {
	f := s.files[keyOf(m)]
	if f == nil {
		f = &file{path: m.Path, binary: sync.OnceValue(func() *binary { return s.load(m, all) })}
		s.files[keyOf(m)] = f
	}
	return f
}

func (s *space) close() error {
	err := errors.Join(s.loader.Close(), s.jit.close())
	for _, f := range s.opened {
		err = errors.Join(err, f.Close())
	}
	s.opened = nil
	return err
}
