package annotate

import (
	"cmp"
	"maps"
	"slices"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/symtab"
)

// SampledSources returns, sorted by path, the sources of each file's sampled functions. Of
// several with one path, it takes one that is at hand. It decodes nothing, and so serves for any machine's code.
func (a *Annotator) SampledSources() map[*dso.File][]*Source {
	sources := map[*dso.File]map[string]*Source{}
	for f := range a.Select(nil).functions {
		for path, source := range a.sourcesOf(f) {
			if sources[f.File] == nil {
				sources[f.File] = map[string]*Source{}
			}
			if other := sources[f.File][path]; other == nil || other != source && other.Text().Err != nil {
				sources[f.File][path] = source
			}
		}
	}
	sorted := map[*dso.File][]*Source{}
	for file, byPath := range sources {
		sorted[file] = slices.SortedFunc(maps.Values(byPath), func(a, b *Source) int { return cmp.Compare(a.Path, b.Path) })
	}
	return sorted
}

// sourcesOf returns a function's sources by path.
func (a *Annotator) sourcesOf(f Function) map[string]*Source {
	o, err := a.object(f.File)
	if err != nil || o.table.LoadDWARF() != nil {
		return nil
	}
	sources := map[string]*Source{}
	var frames []symtab.Frame
	symbol, _ := o.table.Lookup(f.Start)
	for at := symbol.Start; at < symbol.End; at++ {
		frames = o.table.AppendFrames(frames[:0], at, symtab.InlinedCalls|symtab.SourceLines)
		for _, frame := range frames {
			if frame.Source != "" && sources[frame.Source] == nil {
				sources[frame.Source] = a.source(o, at, frame.Source)
			}
		}
	}
	return sources
}
