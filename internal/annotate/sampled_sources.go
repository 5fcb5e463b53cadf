package annotate

import (
	"cmp"
	"maps"
	"slices"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/symtab"
)

// SampledSources returns, sorted by path, the sources of each file's sampled
// functions. It decodes nothing, and so serves for any machine's code.
func (a *Annotator) SampledSources() map[*dso.File][]*Source {
	sources := map[*dso.File]map[*Source]bool{}
	var frames []symtab.Frame
	for f := range a.Select(nil).functions {
		o, err := a.object(f.File)
		if err != nil || o.table.LoadDWARF() != nil {
			continue
		}
		symbol, _ := o.table.Lookup(f.Start)
		for at := symbol.Start; at < symbol.End; at++ {
			frames = o.table.AppendFrames(frames[:0], at, symtab.InlinedCalls|symtab.SourceLines)
			for _, frame := range frames {
				if frame.Source == "" {
					continue
				}
				if sources[f.File] == nil {
					sources[f.File] = map[*Source]bool{}
				}
				sources[f.File][a.source(o, at, frame.Source)] = true
			}
		}
	}
	sorted := map[*dso.File][]*Source{}
	for file, set := range sources {
		sorted[file] = slices.SortedFunc(maps.Keys(set), func(a, b *Source) int { return cmp.Compare(a.Path, b.Path) })
	}
	return sorted
}
