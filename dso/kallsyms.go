package dso

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/perfrep/perfrep/internal/obj/symbols"
	"github.com/perfrep/perfrep/internal/obj/unnamed"
	"github.com/perfrep/perfrep/internal/sys/mmap"
)

// A kallsymsFile is /proc/kallsyms or a copy of it. The kernel prints the list
// slowly, modules last, so that one is read only as far as is needed.
type kallsymsFile struct {
	path    string
	file    *os.File
	modules func() (map[string]*symbols.Module, error)

	mu   sync.Mutex
	text []byte
	rest io.Reader // nil once text is complete
	live bool      // printed by the kernel, so in its order
}

// kallsymsFile opens, once, a list that a search came upon.
func (fd *Finder) kallsymsFile(name string) (*kallsymsFile, error) {
	return fd.kallsyms.Get(name, func() (*kallsymsFile, error) {
		open := mmap.OpenRegular
		if name == fd.host.KallsymsPath() { // the one file of /proc that is wanted
			open = os.Open
		}
		list, err := fd.openKallsyms(name, open)
		return list, notFound(name, err)
	})
}

func (fd *Finder) openKallsyms(name string, open func(string) (*os.File, error)) (*kallsymsFile, error) {
	if list := fd.cache.stream(name); list != nil {
		return list, nil
	}
	f, err := open(name)
	if err != nil {
		return nil, err
	}
	k := &kallsymsFile{path: name, file: f}
	k.modules = sync.OnceValues(k.readModules)
	info, err := f.Stat()
	switch {
	case err != nil:
		return nil, errors.Join(err, f.Close())
	case info.IsDir():
		return nil, errors.Join(fmt.Errorf("%s is a folder", name), f.Close())
	case !info.Mode().IsRegular() || info.Size() == 0: // as files in /proc report
		if k.rest, k.live = f, info.Mode().IsRegular(); !fd.cache.adopt(k) {
			fd.keepOpen(f)
		}
		return k, nil
	}
	fd.keepOpen(f)
	mapped, err := mmap.Map(f)
	if err != nil {
		return nil, err
	}
	fd.keepOpen(mapped)
	k.text = mapped.Data
	return k, nil
}

// read returns the list's text: all of it, or at least the kernel proper's.
func (k *kallsymsFile) read(all bool) (symbols.Kallsyms, error) {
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
		if whole, ok := k.prefixIfSufficient(all); ok {
			return whole, nil
		}
		if len(k.text) > maxSize {
			return nil, fmt.Errorf("%s: %w: longer than any kernel's list", k.path, ErrDamaged)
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

// prefixIfSufficient returns the whole lines read so far if the last of them shows that
// more would not help: it hides its address, or is a module's and not wanted.
func (k *kallsymsFile) prefixIfSufficient(all bool) (whole []byte, ok bool) {
	const zeroBased = 1024 // a list may begin with a few true zeros
	whole = k.text[:bytes.LastIndexByte(k.text, '\n')+1]
	if !k.live || len(whole) < zeroBased {
		return nil, false
	}
	last := whole[bytes.LastIndexByte(whole[:len(whole)-1], '\n')+1:]
	hidden := bytes.HasPrefix(bytes.TrimLeft(last, "0"), []byte(" "))
	return whole, hidden || !all && bytes.HasSuffix(last, []byte("]\n"))
}

// moved reports whether the list has the kernel elsewhere than a recording had.
func (k *kallsymsFile) moved(anchor symbols.Anchor) bool {
	if anchor.Address == 0 {
		return false
	}
	text, _ := k.read(false) // the table's reader reports a failure
	address, ok := text.Address(anchor.Name)
	return ok && address != anchor.Address
}

func (k *kallsymsFile) readModules() (map[string]*symbols.Module, error) {
	text, err := k.read(true)
	if err != nil {
		return nil, err
	}
	modules, err := text.Modules()
	return modules, unnamed.Classify(k.path, cmp.Or(mmap.Check(text), err))
}
