package profile

import (
	"cmp"

	"github.com/perfrep/perfrep/internal/number/capped"
	"github.com/perfrep/perfrep/internal/number/radix"
	"github.com/perfrep/perfrep/internal/sys/mmap"
	"github.com/perfrep/perfrep/internal/sys/parallel"
	"github.com/perfrep/perfrep/symtab"
)

func (c *cell) place() place { return place{c.start, c.scope.region()} }

func comparePlaces(a, b place) int {
	if a.region != b.region {
		return cmp.Compare(a.region, b.region)
	}
	return cmp.Compare(a.offset, b.offset)
}

// sortedCells returns the cells in order of their places, and empties the tally.
func (t *tally) sortedCells() []cell {
	cells := t.cells[1:]
	*t = tally{}
	var sorter radix.Sorter
	order := radix.Indexes(len(cells))
	sorter.Sort(order, func(i int32) uint64 { return uint64(cells[i].start) })
	sorter.Sort(order, func(i int32) uint64 { return uint64(cells[i].scope.region()) })
	sorted := make([]cell, len(cells))
	for to, from := range order {
		sorted[to] = cells[from]
	}
	return sorted
}

// addAddresses adds the workers' samples in order of address, and returns the
// place of each frame. In that order, the report's passes read memory in sequence.
func (m *merger) addAddresses(aggregators []*aggregator) []place {
	cells, blanks := make([][]cell, len(aggregators)), make([]*blankSamples, len(aggregators))
	parallel.Together(len(aggregators), func(i int) { cells[i] = aggregators[i].tally.sortedCells() })
	for i, agg := range aggregators {
		blanks[i] = m.addContexts(agg)
	}
	places := make([]place, 0, cap(m.Samples))
	for {
		next := -1
		for i, rest := range cells {
			if len(rest) > 0 && (next < 0 || comparePlaces(rest[0].place(), cells[next][0].place()) < 0) {
				next = i
			}
		}
		if next < 0 {
			return places
		}
		c := &cells[next][0]
		if cells[next] = cells[next][1:]; len(places) == 0 || places[len(places)-1] != c.place() {
			places = append(places, c.place())
		}
		sample := blanks[next].at(c.scope.context())
		sample.Frame, sample.Count, sample.Period = FrameID(len(places)-1), c.count, c.period
		m.Samples = appendSample(m.Samples, sample)
	}
}

// appendSample adds s to the last sample if they differ only in weight, as those of two workers may.
func appendSample(samples []Sample, s Sample) []Sample {
	if n := len(samples); n > 0 {
		if last := &samples[n-1]; last.Frame == s.Frame && last.Thread == s.Thread && last.Event == s.Event && last.CPU == s.CPU && last.Labels == s.Labels {
			last.Count, last.Period = last.Count+s.Count, capped.Add(last.Period, s.Period)
			return samples
		}
	}
	return append(samples, s)
}

// nameAddresses gives a profile a frame for each of the sorted places. Those of one function share a look-up.
func nameAddresses(p *Profile, places []place, files []*sampledFile, opts *Options) error {
	p.Frames = make([]Frame, len(places))
	return parallel.Each(len(places), func(from, to int) error {
		return mmap.Guard(func() error {
			nameRun(p.Frames[from:to], places[from:to], files, opts)
			return nil
		})
	})
}

func nameRun(frames []Frame, addresses []place, files []*sampledFile, opts *Options) {
	var (
		function Frame
		end      place // of function
		lines    []symtab.Frame
	)
	for i, a := range addresses {
		file := files[a.region.fileID()]
		if i == 0 || a.region != end.region || a.offset >= end.offset {
			at := place{region: a.region}
			at.offset, end.offset = file.table.Span(a.offset)
			function, end.region = file.frame(frameKey{place: at}, opts), a.region
		}
		frames[i] = function
		if opts.ByAddress {
			frames[i].Address = a.offset
		}
		if opts.ByLine {
			lines = file.table.AppendFrames(lines[:0], a.offset, symtab.SourceLines)
			frames[i].Source, frames[i].Line = lines[0].Source, lines[0].Line
		}
	}
}
