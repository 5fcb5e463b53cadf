package export

import (
	"iter"
	"maps"
	"slices"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/sys/mmap"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
	"github.com/perfrep/perfrep/symtab"
)

// fileRuns is what the branch records say of one file's code.
type fileRuns struct {
	begun, ended map[dso.Offset]uint64 // blocks, by their first and their last instruction
	entries      map[dso.Offset]uint64
	callees      map[dso.Offset]map[string]uint64
	sampled      map[dso.Offset]bool // the starts of the functions that passed the filters
}

// CountLLVMProfile makes a profile of the first event's branch records, or returns nil if those show no block.
// It covers the threads and files that s has samples of, and under onlySampled only the functions.
func CountLLVMProfile(p *profile.Profile, s *report.Stacks, loader *symtab.Loader, onlySampled bool) (*LLVMProfile, error) {
	if len(p.Blocks) == 0 || len(s.Events) == 0 {
		return nil, nil
	}
	out := new(LLVMProfile)
	err := mmap.Guard(func() error {
		for file, runs := range countRuns(p, s, loader) {
			if table := loader.Table(file); table.LoadDWARF() == nil {
				out.add(table, runs.executions(table, onlySampled))
			}
		}
		return nil
	})
	if err == nil && len(out.functions) == 0 {
		return nil, nil
	}
	return out, err
}

func countRuns(p *profile.Profile, s *report.Stacks, loader *symtab.Loader) map[*dso.File]*fileRuns {
	files, origins := map[*dso.File]*fileRuns{}, map[report.Origin]bool{}
	for _, stack := range s.Samples {
		f := &s.Frames[stack.Frames[len(stack.Frames)-1]]
		if origins[s.Origins[stack.Origin]] = true; f.File == nil || f.File.Kind != dso.Binary {
			continue
		}
		if files[f.File] == nil {
			files[f.File] = &fileRuns{
				begun: map[dso.Offset]uint64{}, ended: map[dso.Offset]uint64{}, entries: map[dso.Offset]uint64{},
				callees: map[dso.Offset]map[string]uint64{}, sampled: map[dso.Offset]bool{},
			}
		}
		start, _ := loader.Table(f.File).Span(f.Address)
		files[f.File].sampled[start] = true
	}
	shown := func(event int, t *profile.Thread) bool {
		return p.Header.Events[event].Name == s.Events[0].Name && origins[report.Origin{Comm: t.Comm, PID: t.PID, TID: t.TID}]
	}
	for _, b := range p.Blocks {
		if runs := files[b.File]; runs != nil && shown(b.Event, b.Thread) {
			// Code doesn't run on into the next function: such a block is a fault of the records.
			if _, end := loader.Table(b.File).Span(b.First); b.Last < end {
				runs.begun[b.First] += b.Count
				runs.ended[b.Last] += b.Count
			}
		}
	}
	for _, b := range p.Branches {
		if runs := files[b.ToFile]; runs != nil && shown(b.Event, b.Thread) {
			runs.addCall(loader.Table(b.ToFile), &b)
		}
	}
	return files
}

// addCall counts a branch if it leads to the start of a function.
func (r *fileRuns) addCall(table *symtab.Table, b *profile.BranchCount) {
	if symbol, named := table.Lookup(b.To); !named || symbol.Start != b.To {
		return
	}
	r.entries[b.To] += b.Taken
	frames := table.AppendFrames(nil, b.To, llvmDetail)
	if callee := frames[len(frames)-1]; b.FromFile == b.ToFile && !isUnmatchable(callee) {
		if r.callees[b.From] == nil {
			r.callees[b.From] = map[string]uint64{}
		}
		r.callees[b.From][callee.Symbol] += b.Taken
	}
}

// executions covers each function that ran. It goes byte by byte, which needs no decoder
// and comes to the same, since a line has the count of its busiest instruction.
func (r *fileRuns) executions(table *symtab.Table, onlySampled bool) iter.Seq[execution] {
	return func(yield func(execution) bool) {
		var done dso.Offset
		for _, offset := range slices.Sorted(maps.Keys(r.begun)) {
			start, end := table.Span(offset)
			if _, named := table.Lookup(offset); !named || offset < done || onlySampled && !r.sampled[start] {
				continue
			}
			var blocks uint64 // the runs of those that cover the byte
			for at := start; at < end; at++ {
				if blocks += r.begun[at]; !yield(r.executionAt(at, blocks)) {
					return
				}
				blocks -= r.ended[at]
			}
			done = end
		}
	}
}

func (r *fileRuns) executionAt(at dso.Offset, blocks uint64) execution {
	e := execution{offset: at, head: r.entries[at], callees: r.callees[at]}
	for _, calls := range e.callees { // a sample's oldest call ran too, though it ends no known block
		e.count += calls
	}
	e.count = max(e.count, blocks)
	return e
}
