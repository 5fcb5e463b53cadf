package report

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/dso"
)

// Unresolved says what becomes of addresses that have no symbol.
type Unresolved uint8

// The values of Unresolved.
const (
	UnresolvedByAddress  Unresolved = iota // a row for each
	UnresolvedByFunction                   // a row for each function that the file's unwind tables outline
	UnresolvedByFile                       // one row for each file, named as the file in brackets
)

// An UnnamedFile is a file whose samples are shown, at least in part, without a symbol.
type UnnamedFile struct {
	File *dso.File // nil for addresses where nothing was mapped
	Name string
	// Percent is its share of the samples shown or, where callers lack more names, of all rows' Children.
	Percent float64
}

// bracketed returns the name that stands for all the unnamed code of a file.
func bracketed(f *dso.File) string {
	name, _ := fileNames(f)
	if strings.HasPrefix(name, "[") {
		return name
	}
	return "[" + name + "]"
}

// unnamedFiles weighs what is shown without a symbol, largest file first. Events
// can't be added up, so it goes by the one with most samples shown.
func (m *rowMaker) unnamedFiles(events []eventEntries) []UnnamedFile {
	if !slices.Contains(m.options.columns(), Symbol) || len(events) == 0 {
		return nil
	}
	main := slices.MaxFunc(events, func(a, b eventEntries) int { return cmp.Compare(a.shown.Samples, b.shown.Samples) })
	weights := make([]Weight, len(m.files))
	unreadable := m.unreadableFiles()
	var all, lacking Weight
	for _, i := range main.entries {
		e := &m.entries[i]
		weight, file := e.weightAt(len(m.levels)-1), m.frames[e.frame].file
		all.add(weight)
		if m.profile.Frames[e.frame].Symbol != "" {
			continue
		}
		if !unreadable[file] {
			weight.Children = 0
		}
		weights[file].add(weight)
		lacking.add(weight)
	}
	share := func(w Weight) float64 { return w.Percent(all) }
	if callers := func(w Weight) float64 { return w.share(Children, Weight{Period: all.Children}) }; callers(lacking) > share(lacking) {
		share = callers
	}
	var unnamed []UnnamedFile
	for i, weight := range weights {
		if percent := share(weight); percent > 0 {
			f := m.files[i]
			if m.options.Stable { // advice is about this very file
				f.name, _ = fileNames(f.file)
			}
			unnamed = append(unnamed, UnnamedFile{f.file, f.name, percent})
		}
	}
	slices.SortFunc(unnamed, func(a, b UnnamedFile) int {
		return cmp.Or(cmp.Compare(b.Percent, a.Percent), cmp.Compare(a.Name, b.Name))
	})
	return unnamed
}

// unreadableFiles marks the files that gave no name at all, for a known reason.
// Only their callers count as unnamed. Others are no cause for a warning: chains
// of frame pointers end in garbage, and each thread starts in a nameless part of libc.
func (m *rowMaker) unreadableFiles() []bool {
	unreadable := make([]bool, len(m.files))
	if m.limited != Children || !slices.Contains(m.options.columns(), DSO) { // else a row may span files
		return unreadable
	}
	for i, f := range m.files {
		err := m.profile.Unnamed[f.file]
		unreadable[i] = err != nil && f.file != nil && f.file.Kind != dso.Anon && !errors.Is(err, dso.ErrStripped)
	}
	for i := range m.frames {
		if m.profile.Frames[i].Symbol != "" {
			unreadable[m.frames[i].file] = false
		}
	}
	return unreadable
}
