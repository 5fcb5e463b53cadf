package resolve

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/symtab"
	"github.com/perfrep/perfrep/internal/sys/mmap"
	"github.com/perfrep/perfrep/perfdata"
)

// A kallsymsFile is /proc/kallsyms or a copy of it. The kernel prints the list
// slowly, modules last, so that one is read only as far as is needed.
type kallsymsFile struct {
	path    string
	modules func() (map[string]*symtab.Module, error)

	mu   sync.Mutex
	text []byte
	rest io.Reader // nil once text is complete
	live bool      // printed by the kernel, so in its order
}

// openKallsyms opens a list that the user named, which may be a pipe.
func (r *Resolver) openKallsyms(name string) (*kallsymsFile, error) {
	if list, ok := r.cache.get(listKey(name)).(*kallsymsFile); ok {
		return list, nil
	}
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	return r.newKallsyms(f)
}

// foundKallsyms opens, once, a list that the search came upon.
func (r *Resolver) foundKallsyms(name string) (*kallsymsFile, error) {
	return r.kallsyms.get(name, func() (*kallsymsFile, error) {
		if list, ok := r.cache.get(listKey(name)).(*kallsymsFile); ok {
			return list, nil
		}
		open := mmap.OpenRegular
		if name == r.host.path(liveKallsyms) { // the one file of /proc that is wanted
			open = os.Open
		}
		f, err := open(name)
		if err != nil {
			return nil, notFound(name, err)
		}
		return r.newKallsyms(f)
	})
}

func (r *Resolver) newKallsyms(f *os.File) (*kallsymsFile, error) {
	r.hold(f)
	k := &kallsymsFile{path: f.Name()}
	k.modules = sync.OnceValues(k.readModules)
	info, err := f.Stat()
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, fmt.Errorf("%s is a folder", k.path)
	case !info.Mode().IsRegular() || info.Size() == 0: // as files in /proc claim
		k.rest, k.live = f, info.Mode().IsRegular()
		r.lend(listKey(k.path), k)
		return k, nil
	}
	mapped, err := mmap.Map(f)
	if err != nil {
		return nil, err
	}
	r.hold(mapped)
	k.text = mapped.Data
	return k, nil
}

// read returns the list's text: all of it, or at least the kernel proper's.
func (k *kallsymsFile) read(all bool) (symtab.Kallsyms, error) {
	const (
		usualSize = 8 << 20 // costs no memory until it is written to
		maxSize   = 256 << 20
		readSize  = 64 << 10 // /proc yields a page at a time, whatever is asked for
	)
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.text == nil {
		k.text = make([]byte, 0, usualSize)
	}
	for k.rest != nil {
		if whole, ok := k.enough(all); ok {
			return whole, nil
		}
		if len(k.text) > maxSize {
			return nil, fmt.Errorf("%s: %w: longer than any kernel's list", k.path, dso.ErrDamaged)
		}
		k.text = slices.Grow(k.text, readSize)
		n, err := k.rest.Read(k.text[len(k.text) : len(k.text)+readSize])
		k.text = k.text[:len(k.text)+n]
		if errors.Is(err, io.EOF) {
			k.rest = nil
		} else if err != nil {
			return nil, err
		}
	}
	return k.text, nil
}

// enough returns the whole lines read so far if the last of them shows that
// more would not help: it hides its address, or is a module's and not wanted.
func (k *kallsymsFile) enough(all bool) (whole []byte, ok bool) {
	const zeroBased = 1024 // a list may begin with a few true zeros
	whole = k.text[:bytes.LastIndexByte(k.text, '\n')+1]
	if !k.live || len(whole) < zeroBased {
		return nil, false
	}
	last := whole[bytes.LastIndexByte(whole[:len(whole)-1], '\n')+1:]
	hidden := bytes.HasPrefix(bytes.TrimLeft(last, "0"), []byte(" "))
	return whole, hidden || !all && bytes.HasSuffix(last, []byte("]\n"))
}

func (k *kallsymsFile) kernelTable(anchor symtab.Anchor) (*symtab.Table, error) {
	text, err := k.read(false)
	if err != nil {
		return nil, err
	}
	table, err := text.Kernel(anchor)
	return usable(k.path, table, cmp.Or(mmap.Check(text), err))
}

// moved reports whether the list has the kernel elsewhere than a recording had.
func (k *kallsymsFile) moved(anchor symtab.Anchor) bool {
	if anchor.Address == 0 {
		return false
	}
	text, _ := k.read(false) // the table's reader reports a failure
	address, ok := text.Address(anchor.Name)
	return ok && address != anchor.Address
}

func (k *kallsymsFile) readModules() (map[string]*symtab.Module, error) {
	text, err := k.read(true)
	if err != nil {
		return nil, err
	}
	modules, err := text.Modules()
	return modules, unusable(k.path, cmp.Or(mmap.Check(text), err))
}

// moduleTable returns the symbols of a module that the list has at base.
func (k *kallsymsFile) moduleTable(name string, base perfdata.Address) (*symtab.Table, error) {
	modules, err := k.modules()
	if err != nil {
		return nil, err
	}
	if module := modules[name]; module != nil {
		if table := module.Table(base); table.Len() > 0 {
			return table, nil
		}
	}
	return nil, fmt.Errorf("[%s] in %s: %w", name, k.path, dso.ErrNotFound)
}

// moduleStart returns where the list has a module's first function, or 0.
func (k *kallsymsFile) moduleStart(name string) perfdata.Address {
	if modules, _ := k.modules(); modules[name] != nil {
		return modules[name].Start
	}
	return 0
}

func (k *kallsymsFile) moduleOrigin(name string, base perfdata.Address) (*origin, error) {
	table, err := k.moduleTable(name, base)
	return &origin{table: table, list: k, base: base}, err
}
