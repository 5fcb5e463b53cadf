package resolve

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/obj/elffile"
	"github.com/perfrep/perfrep/internal/symtab"
	"github.com/perfrep/perfrep/perfdata"
)

// A moduleSearch is the search for the symbols of a kernel module.
type moduleSearch struct {
	*Resolver
	rec  *recording
	file *dso.File
	name string // as kallsyms tags its lines, without the brackets
}

func (r *Resolver) moduleSymbols(rec *recording, f *dso.File) (*symtab.Table, error) {
	found, err := r.findModule(rec, f)
	return found.symbols(err)
}

func (r *Resolver) findModule(rec *recording, f *dso.File) (*origin, error) {
	m := moduleSearch{r, rec, f, strings.Trim(f.Name, "[]")}
	sources := []source{m.object, m.packed}
	switch {
	case r.givenKallsyms != nil:
		sources = append(sources, func() (*origin, error) { return m.given(r.givenKallsyms) })
	case r.givenVMLinux != nil: // which knows nothing of modules
	default:
		if r.kcoreKallsyms(rec) != "" {
			sources = append(sources, m.kcore)
		}
		if !r.search.isOtherMachine() {
			sources = append(sources, m.running)
		}
		sources = append(sources, m.cached)
	}
	return firstOf(f, sources...)
}

// object reads the module's .ko file.
func (m moduleSearch) object() (*origin, error) {
	found, err := m.images(m.rec, m.file)
	if errors.Is(err, elffile.ErrNotELF) && strings.Contains(path.Base(m.file.Path), ".ko.") {
		return nil, dso.ErrNotFound // it is compressed, which is for packed to judge
	}
	if err != nil {
		return nil, err
	}
	table, err := symtab.FromModule(found.symbols.data)
	return fromImage(found.symbols, table, err)
}

func (m moduleSearch) kcore() (*origin, error) {
	list, err := m.foundKallsyms(m.kcoreKallsyms(m.rec))
	if err != nil {
		return nil, err
	}
	return m.given(list)
}

// given reads a list that the user vouches for, unless the kernel's address
// shows it to be from another boot.
func (m moduleSearch) given(list *kallsymsFile) (*origin, error) {
	if list.moved(m.kernelAnchor()) {
		return m.inPlace(list)
	}
	return list.moduleOrigin(m.name, m.file.Base)
}

// running reads the running kernel's list. Since the recording the module may
// have been moved or replaced, with or without a boot.
func (m moduleSearch) running() (*origin, error) {
	if !m.onRunningKernel(m.rec) {
		return nil, fmt.Errorf("%s: %w", m.file.Name, dso.ErrOtherKernel)
	}
	list, err := m.foundKallsyms(m.host.path(liveKallsyms))
	if err != nil {
		return nil, err
	}
	if want, loaded := m.rec.idOf(m.file), m.host.moduleID(m.name); want.known() && loaded != "" {
		if !want.matches(loaded) {
			return nil, fmt.Errorf("%s: %w: the loaded one has %s, the recording has %s", m.file.Name, dso.ErrBuildID, loaded, want.raw)
		}
		if base := m.host.moduleBase(m.name); base != 0 {
			return list.moduleOrigin(m.name, base)
		}
	}
	return m.sameBoot(list)
}

// cached reads the list that was copied when the kernel was first recorded. It
// doesn't say which build of a module it describes, so it yields to a loaded one.
func (m moduleSearch) cached() (*origin, error) {
	if !m.search.isOtherMachine() && m.onRunningKernel(m.rec) && m.host.moduleID(m.name) != "" {
		return nil, dso.ErrNotFound
	}
	for _, name := range m.search.cached(m.rec.idOf(m.kernelFile()), "kallsyms") {
		if list, err := m.foundKallsyms(name); err == nil {
			return m.sameBoot(list)
		}
	}
	return nil, dso.ErrNotFound
}

// sameBoot reads a list that has both the kernel and the module where the
// recording had them.
func (m moduleSearch) sameBoot(list *kallsymsFile) (*origin, error) {
	found, err := m.inPlace(list)
	if err == nil && list.moved(m.kernelAnchor()) {
		return nil, m.errElsewhere(list)
	}
	return found, err
}

// inPlace reads a list that has the module where the recording had it. Modules
// are loaded at the start of a page, code first.
func (m moduleSearch) inPlace(list *kallsymsFile) (*origin, error) {
	const pageSize perfdata.Address = 4096
	found, err := list.moduleOrigin(m.name, m.file.Base)
	if err != nil {
		return nil, err
	}
	if start := list.moduleStart(m.name); start-m.file.Base >= pageSize {
		return nil, m.errElsewhere(list)
	}
	return found, nil
}

func (m moduleSearch) errElsewhere(list *kallsymsFile) error {
	return fmt.Errorf("%s: %w, or in another boot than that of %s", m.file.Name, dso.ErrOtherKernel, list.path)
}

func (m moduleSearch) kernelAnchor() symtab.Anchor {
	kernel := m.kernelFile()
	return symtab.Anchor{Name: kernel.Anchor, Address: kernel.AnchorAddress}
}
