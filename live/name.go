package live

import (
	"time"

	"github.com/perfrep/perfrep/symtab"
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
	return p.dropStaleNames(named)
}

// dropStaleNames removes what was read from files that have changed since they were mapped.
func (p *Process) dropStaleNames(frames []Frame) []Frame {
	now, kept := time.Now(), frames[:0]
	for _, f := range frames {
		if f.file != nil && !f.file.isAnonymous() && f.file.binary().hasChanged(now) {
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
	detail := symtab.FunctionName
	if p.options.Inline {
		detail |= symtab.InlinedCalls | symtab.SourceLines
	}
	w.named = f.file.binary().table.AppendFrames(w.named[:0], offset, detail)
	for _, named := range w.named {
		f.Symbol, f.Plain, f.Inlined, f.Source, f.Line = named.Symbol, named.Plain, named.Inlined, named.Source, named.Line
		dst = append(dst, f)
	}
	return dst
}
