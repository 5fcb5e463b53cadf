package archive

import (
	"cmp"
	"errors"
	"slices"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/resolve"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// Sampled returns the files that have samples, in order of first appearance.
func Sampled(p *profile.Profile) []*dso.File {
	sampled := map[*dso.File]bool{}
	for _, frame := range p.Frames {
		sampled[frame.File] = true
	}
	return slices.DeleteFunc(slices.Clone(p.Files), func(f *dso.File) bool { return !sampled[f] })
}

// Reachable returns the files that some report of the recording may need, some
// twice: those with samples, or all that were mapped if samples carry further addresses.
func Reachable(p *profile.Profile) []*dso.File {
	const leadElsewhere = perfdata.SampleCallchain | perfdata.SampleUserStack | perfdata.SampleBranchStack
	for _, event := range p.Header.Events {
		if event.SampleFields&leadElsewhere != 0 {
			return p.Files
		}
	}
	files := Sampled(p)
	// A process's jitdump decides where its samples fall, even if that is never in the dump.
	jitted := map[int32]bool{}
	for _, f := range files {
		jitted[f.PID] = jitted[f.PID] || f.Kind == dso.JIT
	}
	for _, f := range p.Files {
		if f.Kind == dso.JIT && jitted[f.PID] {
			files = append(files, f)
		}
	}
	return files
}

// Found is what this machine has for a recorded file.
type Found struct {
	File    *dso.File
	BuildID perfdata.BuildID // the recorded one, or else that of Binary

	Binary   resolve.Image // the file that ran, or a JIT compiler's map or dump
	Symbols  resolve.Image // empty unless that is another file
	DWARF    resolve.Image // empty unless that is yet another
	Kallsyms resolve.Image // in place of all these, for the kernel or a module

	Linked []resolve.LinkedImage // what the DWARF refers to

	Err error // why there is nothing

	actualID perfdata.BuildID // of Binary
}

// A Survey finds the files of a recording just as a report of it does.
type Survey struct {
	*resolve.Resolver
	unnamed map[*dso.File]error
	listed  map[string]perfdata.BuildID // in the header, by path
}

// NewSurvey returns the Survey of p's recording. What it finds is valid until Close.
func NewSurvey(p *profile.Profile, search dso.Search) (*Survey, error) {
	resolver, err := resolve.NewResolver(search)
	if err != nil {
		return nil, err
	}
	resolver.Learn(p.Header)
	for _, f := range p.Files {
		if f.Kind == dso.Kernel {
			resolver.LearnKernel(f)
		}
	}
	s := &Survey{resolver, p.Unnamed, map[string]perfdata.BuildID{}}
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
		if k := (identity{keyOf(f), resolve.Instance(f)}); k.Kind != "" && !seen[k] {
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
		source, err := s.LocateKernel(f)
		if found.Err = err; source.IsList {
			found.Kallsyms = source.Image
		} else {
			found.Binary = source.Image
		}
		return found
	}
	if f.Kind == dso.JIT {
		if found.Err = s.refusedJIT(f); found.Err != nil {
			return found
		}
	}
	located, err := s.Locate(f)
	found.Binary, found.BuildID, found.Err = located.Binary, cmp.Or(found.BuildID, located.BuildID), err
	if found.actualID = located.BuildID; located.Symbols.Path != located.Binary.Path {
		found.Symbols = located.Symbols
	}
	return found
}

// refusedJIT returns why a map or a dump must not be used. Reading the
// recording may have shown that the file is older than its process.
func (s *Survey) refusedJIT(f *dso.File) error {
	_, err := s.Symbols(f)
	if err = cmp.Or(s.unnamed[f], err); errors.Is(err, dso.ErrNoJITMap) || errors.Is(err, dso.ErrJITClock) {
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
		if img, err := s.LocateDWARF(f.File); err == nil && !slices.Contains(f.Paths(), img.Path) {
			f.DWARF = img
		}
		f.Linked, _ = s.LocateLinked(f.File) // fails only for want of DWARF
	}
}
