package report

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/profile"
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

// An unnamedTally weighs what is shown without a symbol.
type unnamedTally struct {
	*nameTable
	unreadable   []bool   // by file
	weights      []Weight // by file
	all, lacking Weight
}

// newUnnamedTally returns nil unless functions are shown.
func (nt *nameTable) newUnnamedTally() *unnamedTally {
	if !slices.ContainsFunc(nt.options.columns(), Field.showsFunction) {
		return nil
	}
	return &unnamedTally{nameTable: nt, unreadable: nt.unreadableFiles(), weights: make([]Weight, len(nt.files))}
}

func (t *unnamedTally) add(frame profile.FrameID, weight Weight) {
	t.all.add(weight)
	if file := t.frames[frame].file; t.profile.Frames[frame].Symbol == "" {
		if !t.unreadable[file] {
			weight.Children = 0
		}
		t.weights[file].add(weight)
		t.lacking.add(weight)
	}
}

// unnamedFiles goes by the event with most samples shown, since events can't be added up.
func (m *rowMaker) unnamedFiles(events []eventEntries) []UnnamedFile {
	t := m.newUnnamedTally()
	if t == nil || len(events) == 0 {
		return nil
	}
	main := slices.MaxFunc(events, func(a, b eventEntries) int { return cmp.Compare(a.shown.Samples, b.shown.Samples) })
	for _, i := range main.entries {
		t.add(m.entries[i].frame, m.entries[i].weightAt(len(m.levels)-1))
	}
	return t.result()
}

// unnamedFiles is the same for whole stacks.
func (b *stackBuilder) unnamedFiles() []UnnamedFile {
	t := b.newUnnamedTally()
	if t == nil {
		return nil
	}
	counts := make([]uint64, len(b.Events))
	for _, s := range b.Samples {
		counts[s.Event] += s.Samples
	}
	main, withCallers := int32(slices.Index(counts, slices.Max(counts))), slices.Contains(t.unreadable, true)
	lastSeen := make([]int, len(b.Frames)) // in which stack, from 1
	for i, s := range b.Samples {
		sampled := false
		for _, frame := range slices.Backward(s.Frames) {
			if s.Event != main || sampled && !withCallers {
				break
			}
			var weight Weight
			if !sampled && !b.Frames[frame].Inlined {
				weight, sampled = s.Weight, true
			}
			if withCallers && lastSeen[frame] <= i {
				weight.Children, lastSeen[frame] = s.Period, i+1
			}
			if id := b.Frames[frame].id; b.frames[id].shown {
				t.add(id, weight)
			}
		}
	}
	return t.result()
}

// result returns the files that lack names, the largest share first.
func (t *unnamedTally) result() []UnnamedFile {
	all, lacking := t.all, t.lacking
	share := func(w Weight) float64 { return w.Percent(all) }
	if callers := func(w Weight) float64 { return w.share(Children, Weight{Period: all.Children}) }; callers(lacking) > share(lacking) {
		share = callers
	}
	var unnamed []UnnamedFile
	for i, weight := range t.weights {
		if percent := share(weight); percent > 0 {
			f := t.files[i]
			if t.options.Stable { // advice is about this very file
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
func (nt *nameTable) unreadableFiles() []bool {
	unreadable := make([]bool, len(nt.files))
	if !nt.options.showsChildren() || !slices.Contains(nt.options.columns(), DSO) { // else a row may span files
		return unreadable
	}
	for i, f := range nt.files {
		err := nt.profile.Unnamed[f.file]
		unreadable[i] = err != nil && f.file != nil && f.file.Kind != dso.Anon && !errors.Is(err, dso.ErrStripped)
	}
	for i := range nt.frames {
		if nt.profile.Frames[i].Symbol != "" {
			unreadable[nt.frames[i].file] = false
		}
	}
	return unreadable
}
