package dso

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/perfrep/perfrep/internal/obj/elffile"
	"github.com/perfrep/perfrep/internal/obj/symbols"
	"github.com/perfrep/perfrep/internal/obj/unnamed"
	"github.com/perfrep/perfrep/internal/sys/mmap"
	"github.com/perfrep/perfrep/perfdata"
)

// A moduleSearch is the search for the symbols of a kernel module.
type moduleSearch struct {
	*Finder
	rec  *recording
	file *File
	name string // as kallsyms tags its lines, without the brackets
}

func (fd *Finder) findModule(rec *recording, f *File) (Found, error) {
	m := moduleSearch{fd, rec, f, strings.Trim(f.Name, "[]")}
	candidates := []candidate{m.object, m.compressed}
	switch {
	case fd.givenKallsyms != nil:
		candidates = append(candidates, func() (Found, error) { return m.given(fd.givenKallsyms) })
	case fd.givenVMLinux != nil: // which knows nothing of modules
	default:
		if fd.kcoreKallsyms(rec) != "" {
			candidates = append(candidates, m.kcore)
		}
		if !fd.search.isOtherMachine() {
			candidates = append(candidates, m.running)
		}
		candidates = append(candidates, m.cached)
	}
	return firstOf(f, candidates...)
}

// object reads the module's .ko file.
func (m moduleSearch) object() (Found, error) {
	found, err := m.images(m.rec, m.file)
	if errors.Is(err, elffile.ErrNotELF) && strings.Contains(path.Base(m.file.Path), ".ko.") {
		return Found{}, ErrNotFound // it is compressed, and tried next
	}
	if err != nil {
		return Found{}, err
	}
	return useObject(found.symbols)
}

func useObject(img *image) (Found, error) {
	if err := symbols.CheckModule(img.elf); err != nil {
		return Found{}, unnamed.Classify(img.path, err)
	}
	return img.found(), nil
}

// useList takes the module's lines from a list that has it at base.
func (m moduleSearch) useList(list *kallsymsFile, base perfdata.Address) (Found, error) {
	modules, err := list.modules()
	if err != nil {
		return Found{}, err
	}
	var lines []byte
	if module := modules[m.name]; module != nil {
		lines = module.Lines(base, m.file.Base)
	}
	if len(lines) == 0 {
		return Found{}, fmt.Errorf("[%s] in %s: %w", m.name, list.path, ErrNotFound)
	}
	text, _ := list.read(true) // modules would have failed
	return Found{Kallsyms: Image{list.path, lines}}, mmap.Check(text)
}

func (m moduleSearch) kcore() (Found, error) {
	list, err := m.kallsymsFile(m.kcoreKallsyms(m.rec))
	if err != nil {
		return Found{}, err
	}
	return m.given(list)
}

// given reads a list that the user vouches for, unless the kernel's address
// shows it to be from another boot.
func (m moduleSearch) given(list *kallsymsFile) (Found, error) {
	if list.moved(m.kernelFile().anchor()) {
		return m.inPlace(list)
	}
	return m.useList(list, m.file.Base)
}

// running reads the running kernel's list. Since the recording the module may
// have been moved or replaced, with or without a boot.
func (m moduleSearch) running() (Found, error) {
	if !m.onRunningKernel(m.rec) {
		return Found{}, fmt.Errorf("%s: %w", m.file.Name, ErrOtherKernel)
	}
	list, err := m.kallsymsFile(m.host.KallsymsPath())
	if err != nil {
		return Found{}, err
	}
	if want, loaded := m.rec.idOf(m.file), noteID(m.host.ModuleNotes(m.name)); want.known() && loaded != "" {
		if !want.matches(loaded) {
			return Found{}, fmt.Errorf("%s: %w: the loaded one has %s, the recording has %s", m.file.Name, ErrBuildID, loaded, want.raw)
		}
		if base := perfdata.Address(m.host.ModuleBase(m.name)); base != 0 {
			return m.useList(list, base)
		}
	}
	return m.sameBoot(list)
}

// cached reads the list that was copied when the kernel was first recorded. It
// doesn't say which build of a module it describes, so it yields to a loaded one.
func (m moduleSearch) cached() (Found, error) {
	if !m.search.isOtherMachine() && m.onRunningKernel(m.rec) && noteID(m.host.ModuleNotes(m.name)) != "" {
		return Found{}, ErrNotFound
	}
	for _, name := range m.search.cached(m.rec.idOf(m.kernelFile()), "kallsyms") {
		if list, err := m.kallsymsFile(name); err == nil {
			return m.sameBoot(list)
		}
	}
	return Found{}, ErrNotFound
}

// sameBoot reads a list that has both the kernel and the module where the
// recording had them.
func (m moduleSearch) sameBoot(list *kallsymsFile) (Found, error) {
	found, err := m.inPlace(list)
	if err == nil && list.moved(m.kernelFile().anchor()) {
		return Found{}, m.errElsewhere(list)
	}
	return found, err
}

// inPlace reads a list that has the module where the recording had it. Modules
// are loaded at the start of a page, code first.
func (m moduleSearch) inPlace(list *kallsymsFile) (Found, error) {
	const pageSize perfdata.Address = 4096
	found, err := m.useList(list, m.file.Base)
	if err != nil {
		return Found{}, err
	}
	if modules, _ := list.modules(); modules[m.name].Start-m.file.Base >= pageSize {
		return Found{}, m.errElsewhere(list)
	}
	return found, nil
}

func (m moduleSearch) errElsewhere(list *kallsymsFile) error {
	return fmt.Errorf("%s: %w, or in another boot than that of %s", m.file.Name, ErrOtherKernel, list.path)
}
