package profile

import (
	"github.com/perfrep/perfrep/internal/number/capped"
	"github.com/perfrep/perfrep/internal/number/radix"
	"github.com/perfrep/perfrep/internal/sys/mmap"
	"github.com/perfrep/perfrep/internal/sys/parallel"
	"github.com/perfrep/perfrep/symtab"
)

// An addressCell is a worker's sum for one address.
type addressCell struct {
	*cell
	blank *Sample // that of its context
}

// addAddresses adds the workers' samples in order of address, and returns the
// place of each frame. In that order, the report's passes read memory in sequence.
func (m *merger) addAddresses(aggregators []*aggregator) []place {
	cells := make([]addressCell, 0, cap(m.Samples))
	for _, agg := range aggregators {
		blank := m.blankSamples(agg)
		for i := 1; i < len(agg.tally.cells); i++ {
			c := &agg.tally.cells[i]
			cells = append(cells, addressCell{c, &blank[c.scope.context()]})
		}
		agg.tally = tally{}
	}
	var sorter radix.Sorter
	order := radix.Indexes(len(cells))
	sorter.Sort(order, func(i int32) uint64 { return uint64(cells[i].start) })
	regions := make([]region, len(cells)) // a fraction of the cells' size, so cheap to read in any order
	for i, c := range cells {
		regions[i] = c.scope.region()
	}
	sorter.Sort(order, func(i int32) uint64 { return uint64(regions[i]) })

	places := make([]place, 0, len(cells))
	for _, i := range order {
		c := cells[i]
		if at := (place{c.start, regions[i]}); len(places) == 0 || places[len(places)-1] != at {
			places = append(places, at)
		}
		sample := *c.blank
		sample.Frame, sample.Count, sample.Period = FrameID(len(places)-1), c.count, c.period
		m.Samples = appendSample(m.Samples, sample)
	}
	return places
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
