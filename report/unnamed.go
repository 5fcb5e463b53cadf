package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/dso"
)

// Unresolved says what becomes of addresses that have no symbol.
type Unresolved uint8

// The values of Unresolved.
const (
	ByAddress  Unresolved = iota // a row for each
	ByFunction                   // a row for each function that the file's unwind tables outline
	ByFile                       // one row for each file, named as the file in brackets
)

// Unnamed is a file whose samples are shown, at least in part, without a symbol.
type Unnamed struct {
	File    *dso.File // nil for addresses where nothing was mapped
	Name    string
	Percent float64 // of all that is shown
}

// bracketed returns the name that stands for all the unnamed code of a file.
func bracketed(f *dso.File) string {
	name, _ := fileNames(f)
	if strings.HasPrefix(name, "[") {
		return name
	}
	return "[" + name + "]"
}

// unnamedFiles weighs the shown samples that have no symbol, largest file first.
// Events can't be added up, so it goes by the one with most samples shown.
func (l *labels) unnamedFiles(events []eventSamples) []Unnamed {
	if !slices.Contains(l.options.columns(), Symbol) || len(events) == 0 {
		return nil
	}
	main := slices.MaxFunc(events, func(a, b eventSamples) int { return cmp.Compare(a.shown.Samples, b.shown.Samples) })
	weights := make([]Weight, len(l.files))
	for _, i := range main.samples {
		if s := &l.profile.Samples[i]; l.profile.Frames[s.Frame].Symbol == "" {
			weights[l.frames[s.Frame].file].add(Weight{s.Count, s.Period})
		}
	}
	var unnamed []Unnamed
	for i, weight := range weights {
		if weight.Period > 0 {
			unnamed = append(unnamed, Unnamed{l.files[i].file, l.files[i].name, weight.Percent(main.shown)})
		}
	}
	slices.SortFunc(unnamed, func(a, b Unnamed) int { return cmp.Or(cmp.Compare(b.Percent, a.Percent), cmp.Compare(a.Name, b.Name)) })
	return unnamed
}
