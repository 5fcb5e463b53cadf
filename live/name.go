package live

import (
	"time"

	"github.com/perfrep/perfrep/internal/symtab"
)

// Name returns a copy of frames with their symbols and, under Options.Inline,
// their source lines and a Frame for each inlined call. It goes by the files that
// the walk met, so the thread may run again, or be gone. A Frame that the caller
// made needs only PC and Return.
func (p *Process) Name(frames []Frame) []Frame {
	w := p.beginWalk()
	defer p.endWalk(w)
	named := make([]Frame, 0, len(frames))
	for _, f := range frames {
		if f.Inlined {
			continue // the frame that it belongs to yields it again
		}
		if f.file == nil {
			w.place(&f)
		}
		named = p.appendNamed(named, w, f)
	}
	return p.retractNames(named)
}

// retractNames takes back what was read from files that have changed since they were mapped.
func (p *Process) retractNames(frames []Frame) []Frame {
	now, kept := time.Now(), frames[:0]
	for _, f := range frames {
		if f.file != nil && !f.file.isAnonymous() && f.file.binary().hasChanged(now, p.options.Inline) {
			if f.Inlined {
				continue
			}
			f.Symbol, f.Plain, f.Source, f.Line = "", false, "", 0
		}
		kept = append(kept, f)
	}
	return kept
}

func (p *Process) appendNamed(dst []Frame, w *walk, f Frame) []Frame {
	if f.file == nil {
		return append(dst, f)
	}
	offset := f.Offset
	if f.Return {
		offset--
	}
	if f.file.isAnonymous() {
		f.Symbol = p.space.jit.name(offset, p.options.Refresh)
		f.Plain = f.Symbol != ""
		return append(dst, f)
	}
	binary := f.file.binary()
	symbol, _ := binary.symbols().Lookup(offset)
	f.Symbol, f.Plain = symbol.Name, symbol.Go
	if !p.options.Inline {
		return append(dst, f)
	}
	w.calls = binary.debug().AppendCalls(w.calls[:0], offset)
	return appendCalls(dst, f, w.calls)
}

// appendCalls appends the calls that were inlined into f, and then f.
func appendCalls(dst []Frame, f Frame, calls []symtab.Call) []Frame {
	for _, call := range calls {
		if call.Inlined {
			inlined := f
			inlined.Symbol, inlined.Plain, inlined.Inlined = call.Name, call.Go, true
			inlined.Source, inlined.Line = call.File, call.Line
			dst = append(dst, inlined)
			continue
		}
		f.Source, f.Line = call.File, call.Line
		if f.Symbol == "" {
			f.Symbol, f.Plain = call.Name, call.Go
		}
	}
	return append(dst, f)
}
