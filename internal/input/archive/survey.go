package archive

import (
	"cmp"
	"errors"
	"slices"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/annotate"
	"github.com/perfrep/perfrep/internal/obj/dwarf"
	"github.com/perfrep/perfrep/internal/obj/elffile"
	"github.com/perfrep/perfrep/internal/obj/symbols"
	"github.com/perfrep/perfrep/internal/sys/mmap"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/symtab"
)

// Sampled returns the files that have samples, in order of first appearance.
func Sampled(p *profile.Profile) []*dso.File {
	sampled := map[*dso.File]bool{}
	for _, frame := range p.Frames {
		sampled[frame.File] = true
	}
	return slices.DeleteFunc(slices.Clone(p.Files), func(f *dso.File) bool { return !sampled[f] })
}

// Reachable returns the files that some report of the recording may need: those with samples,
// or all that were mapped if samples carry further addresses. A file may be listed twice.
func Reachable(p *profile.Profile) []*dso.File {
	const leadElsewhere = perfdata.SampleCallchain | perfdata.SampleUserStack | perfdata.SampleBranchStack | perfdata.SampleAddr
	var fields perfdata.SampleField
	for _, event := range p.Header.Events {
		fields |= event.SampleFields
	}
	if fields&leadElsewhere != 0 {
		return p.Files
	}
	files := Sampled(p)
	// A process's jitdump decides where its samples fall, even if that is never in the dump.
	jitted := map[int32]bool{}
	for _, f := range files {
		jitted[f.PID] = jitted[f.PID] || f.Kind == dso.JIT
	}
	for _, f := range p.Files {
		inTraceText := fields&perfdata.SampleRaw != 0 && (f.Kind == dso.Kernel || f.Kind == dso.Module)
		if inTraceText || f.Kind == dso.JIT && jitted[f.PID] {
			files = append(files, f)
		}
	}
	return files
}

// Found is what this machine has for a recorded file.
type Found struct {
	File    *dso.File
	BuildID perfdata.BuildID // the recorded one, or else that of Binary

	Binary   dso.Image // the file that ran, or a JIT compiler's map or dump
	Symbols  dso.Image // empty unless that is another file
	DWARF    dso.Image // empty unless that is yet another
	Kallsyms dso.Image // in place of all these, for the kernel or a module

	Linked  []LinkedImage // what the DWARF refers to
	Sources []Source      // for the caller to add

	Err error // why there is nothing

	actualID perfdata.BuildID // of Binary
}

// A LinkedImage is a dwz, .dwo or .dwp file.
type LinkedImage struct {
	Link dso.Link
	dso.Image
}

// A Survey finds the files of a recording just as a report of it does.
type Survey struct {
	*symtab.Loader
	unnamed map[*dso.File]error
	listed  map[string]perfdata.BuildID // in the header, by path
}

// NewSurvey returns the Survey of p's recording. What it finds is valid until Close.
func NewSurvey(p *profile.Profile, search dso.Search) (*Survey, error) {
	loader, err := annotate.Files{Search: search}.NewLoader(p)
	if err != nil {
		return nil, err
	}
	s := &Survey{loader.Loader, p.Unnamed, map[string]perfdata.BuildID{}}
	for _, id := range p.Header.BuildIDs {
		s.listed[id.Path] = id.BuildID
	}
	return s, nil
}

// Find looks for each of the files that can have symbols outside the recording.
func (s *Survey) Find(files []*dso.File) []Found {
	var all []Found
	type identity struct {
		key
		instance string
	}
	seen := map[identity]bool{}
	for _, f := range files {
		if k := (identity{keyOf(f), f.Instance()}); k.Kind != "" && !seen[k] {
			seen[k], all = true, append(all, s.find(f))
		}
	}
	return all
}

func (s *Survey) find(f *dso.File) Found {
	found := Found{File: f, BuildID: cmp.Or(f.BuildID, s.listed[f.Path])}
	if f.BuildID == noSuchID {
		found.BuildID = s.listed[f.Path]
	}
	if f.Kind == dso.Kernel || f.Kind == dso.Module {
		located, err := s.Finder().Find(f)
		found.Binary, found.Kallsyms, found.Err = located.Binary, located.Kallsyms, err
		if f.Kind == dso.Kernel && located.Kallsyms.Data != nil {
			found.Kallsyms.Data, found.Err = kernelLines(f, located.Kallsyms.Data)
		}
		return found
	}
	if f.Kind == dso.JIT {
		if found.Err = s.checkJITFile(f); found.Err != nil {
			return found
		}
	}
	located, err := s.Finder().Find(f)
	found.Binary, found.BuildID, found.Err = located.Binary, cmp.Or(found.BuildID, located.BuildID), err
	if found.actualID = located.BuildID; located.Symbols.Path != located.Binary.Path {
		found.Symbols = located.Symbols
	}
	return found
}

// kernelLines returns the kernel's own lines of a list, as the recording's boot would have printed them.
func kernelLines(kernel *dso.File, list symbols.Kallsyms) ([]byte, error) {
	return mmap.Guarded(func() ([]byte, error) {
		lines := list.KernelLines(symbols.Anchor{Name: kernel.Anchor, Address: kernel.AnchorAddress})
		return lines, mmap.Check(list)
	})
}

// checkJITFile returns why a map or a dump must not be used. Reading the
// recording may have shown that the file is older than its process.
func (s *Survey) checkJITFile(f *dso.File) error {
	if err := cmp.Or(s.unnamed[f], s.Table(f).Load()); errors.Is(err, dso.ErrNoJITMap) || errors.Is(err, dso.ErrJITClock) {
		return err
	}
	return nil
}

// Paths returns where the files were found.
func (f Found) Paths() []string {
	paths := []string{f.Binary.Path, f.Symbols.Path, f.DWARF.Path, f.Kallsyms.Path}
	for _, linked := range f.Linked {
		paths = append(paths, linked.Path)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}

// AddDWARF looks for the debugging information of the files that were found.
func (s *Survey) AddDWARF(all []Found) {
	for i := range all {
		f := &all[i]
		if f.Err != nil || f.File.Kind != dso.Binary {
			continue
		}
		img, err := s.Finder().FindDWARF(f.File)
		if err != nil {
			continue
		}
		if !slices.Contains(f.Paths(), img.Path) {
			f.DWARF = img
		}
		f.Linked = mmap.OrElse(nil, func() []LinkedImage { return s.findLinked(f.File, img) })
	}
}

// findLinked finds every file that the DWARF of f links to.
func (s *Survey) findLinked(f *dso.File, debug dso.Image) (all []LinkedImage) {
	parsed, err := elffile.Parse(debug.Data)
	if err != nil {
		return nil
	}
	dwarf.New(parsed, func(l dwarf.Link, accept func([]byte) bool) {
		link := dso.Link{Kind: dso.LinkKind(l.Kind), Path: l.Path, Dir: l.Dir, ID: l.ID}
		if img, ok := s.Finder().FindLinked(f, link, accept); ok {
			all = append(all, LinkedImage{link, img})
		}
	}).OpenLinks()
	return all
}
