package sums

import (
	"runtime"
	"slices"

	"github.com/perfrep/perfrep/internal/number/radix"
	"github.com/perfrep/perfrep/internal/sys/parallel"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

const (
	maxTables = 8    // the tables that are cached, so that going back is free
	maxParts  = 4    // the goroutines that sum a group; each needs a tally for every class
	minPart   = 8192 // the fewest samples that are worth a goroutine
)

// A Table is the rows of a selection, in the report's order.
type Table struct {
	Rows []Row
	// Total is what shares are taken of, and Shown the samples that fell in the rows.
	Total, Shown report.Weight

	profile     *Profile
	filter      *filter
	lastPeriods nodePeriods // the last, which the next row's graph can often use
}

// A Row is the samples that agree in all keys.
type Row struct {
	// Origin and Frame have the row's keys.
	Origin int32
	Frame  profile.FrameID
	report.Weight
}

// Table returns the rows of a selection.
func (p *Profile) Table(s Selection) *Table {
	if t, ok := p.tables[s]; ok {
		return t
	}
	if len(p.tables) == maxTables {
		p.Forget()
	}
	t := &Table{profile: p, filter: p.newFilter(s)}
	t.sum()
	t.dropSmallRows()
	t.sort()
	p.tables[s] = t
	return t
}

// Forget drops the tables that are kept.
func (p *Profile) Forget() { clear(p.tables) }

// SameRow reports whether two rows, perhaps of different tables, have the same keys.
func (p *Profile) SameRow(a, b *Row) bool {
	return p.origins[a.Origin].class == p.origins[b.Origin].class && p.classOf(a.Frame) == p.classOf(b.Frame)
}

func (p *Profile) classOf(frame profile.FrameID) int32 { return p.places[p.placeOf[frame]].class }

// An accumulator is one goroutine's sums of its part of a group.
type accumulator struct {
	classOf []int32 // by frame, from 1; 0 for a frame that is hidden
	tallies []tally // by class
	own     []report.Weight
	seen    []profile.FrameID // a frame of each class that the group has
	stamp   uint32            // numbers the samples, so that tallies never need clearing
	stale   uint32            // the last stamp of the group before
	all     report.Weight
}

type tally struct {
	stamp  uint32 // of the last sample to count, which makes recursion count once
	period uint64
}

func (t *Table) sum() {
	p := t.profile
	classOf := make([]int32, len(p.placeOf))
	for frame, place := range p.placeOf {
		if t.filter.places[place] {
			classOf[frame] = p.places[place].class + 1
		}
	}
	accumulators := make([]*accumulator, min(runtime.GOMAXPROCS(0), maxParts))
	for i := range accumulators {
		accumulators[i] = &accumulator{classOf: classOf, tallies: make([]tally, p.frameClasses+1), own: make([]report.Weight, p.frameClasses+1)}
	}
	rowOf := make([]int, p.frameClasses+1) // from 1
	for _, g := range p.groups[t.filter.Event] {
		parts, n := min(len(accumulators), 1+len(g.samples)/minPart), len(g.samples)
		together(parts, func(i int) { accumulators[i].add(p.index, t.filter, g.samples[n*i/parts:n*(i+1)/parts]) })
		first := len(t.Rows)
		for _, s := range accumulators[:parts] {
			for _, frame := range s.seen {
				class := classOf[frame]
				if class == 0 {
					continue
				}
				if rowOf[class] <= first {
					t.Rows = append(t.Rows, Row{Origin: g.origin, Frame: frame})
					rowOf[class] = len(t.Rows)
				}
				add(&t.Shown, s.own[class])
				s.own[class].Children = s.tallies[class].period
				add(&t.Rows[rowOf[class]-1].Weight, s.own[class])
			}
			add(&t.Total, s.all)
		}
	}
	if t.filter.Relative {
		t.Total = t.Shown
	}
}

func add(sum *report.Weight, w report.Weight) {
	sum.Samples, sum.Period, sum.Children = sum.Samples+w.Samples, sum.Period+w.Period, sum.Children+w.Children
}

// together is [parallel.Together], but a panic reaches the caller, which has a terminal to restore.
func together(n int, do func(i int)) {
	causes := make([]any, n)
	parallel.Together(n, func(i int) {
		defer func() { causes[i] = recover() }()
		do(i)
	})
	for _, cause := range causes {
		if cause != nil {
			panic(cause)
		}
	}
}

func (s *accumulator) add(index *report.Index, f *filter, samples []int32) {
	s.seen, s.stale, s.all = s.seen[:0], s.stamp, report.Weight{}
	for _, i := range samples {
		sample := &index.Samples[i]
		weight := report.Weight{Samples: sample.Count, Period: sample.Period}
		add(&s.all, weight)
		if !f.origins[index.Origins[i]] {
			continue
		}
		s.stamp++
		s.credit([]profile.FrameID{sample.Frame}, sample.Period)
		add(&s.own[s.classOf[sample.Frame]], weight)
		if f.Children {
			s.credit(sample.Stack, sample.Period)
		}
	}
}

// credit is the hot loop.
func (s *accumulator) credit(frames []profile.FrameID, period uint64) {
	classOf, tallies, stamp, stale := s.classOf, s.tallies, s.stamp, s.stale
	for _, frame := range frames {
		class := classOf[frame]
		t := &tallies[class]
		if t.stamp <= stale {
			t.period, s.own[class] = 0, report.Weight{}
			s.seen = append(s.seen, frame)
		}
		var first uint64 // arithmetic, since a branch on recursion is hard to predict
		if t.stamp != stamp {
			first = 1
		}
		t.stamp, t.period = stamp, t.period+first*period
	}
}

// dropSmallRows compares in single precision, as the report does. Without
// Children in the selection, a row's Children is its own period.
func (t *Table) dropSmallRows() {
	if limit := float32(t.profile.options.MinPercent); limit > 0 {
		t.Rows = slices.DeleteFunc(t.Rows, func(r Row) bool { return float32(r.ChildrenPercent(t.Total)) < limit })
	}
}

func (t *Table) sort() {
	var sorter radix.Sorter
	var fields []report.Field
	for _, f := range slices.Concat(t.profile.options.Sort, t.profile.options.Columns) {
		if !slices.Contains(fields, f) && (f != report.Children || t.filter.Children) {
			fields = append(fields, f)
		}
	}
	order := radix.Indexes(len(t.Rows))
	for _, f := range slices.Backward(fields) {
		if f.IsKey() {
			ranks := t.profile.rank(f)
			sorter.Sort(order, func(i int32) uint64 { return uint64(ranks.of(&t.Rows[i])) })
		} else {
			sorter.Sort(order, func(i int32) uint64 { return ^t.Rows[i].Amount(f) })
		}
	}
	sorted := make([]Row, len(order))
	for at, i := range order {
		sorted[at] = t.Rows[i]
	}
	t.Rows = sorted
}

// Amount returns the number behind one of a row's figures.
func (r *Row) Amount(figure report.Field) uint64 {
	switch figure {
	case report.Samples:
		return r.Samples
	case report.Children:
		return r.Children
	default:
		return r.Period
	}
}

// Busiest returns an origin in the command or thread that adds most to a row.
func (t *Table) Busiest(row *Row, key report.Field) int32 {
	p, class := t.profile, t.profile.classOf(row.Frame)
	if slices.Contains(p.options.Columns, key) {
		return row.Origin
	}
	inRow := make([]bool, len(p.placeOf))
	for frame, place := range p.placeOf {
		inRow[frame] = t.filter.places[place] && p.places[place].class == class
	}
	ranks, periods, busiest := p.rank(key).ranks, make([]uint64, len(p.origins)), int32(-1)
	for _, i := range t.samplesOf(row) {
		s, origin := &p.index.Samples[i], p.index.Origins[i]
		if !t.filter.origins[origin] ||
			!inRow[s.Frame] && (!t.filter.Children || !slices.ContainsFunc(s.Stack, func(f profile.FrameID) bool { return inRow[f] })) {
			continue
		}
		if periods[ranks[origin]] += s.Period; busiest < 0 || periods[ranks[origin]] > periods[ranks[busiest]] {
			busiest = origin
		}
	}
	return busiest
}

// samplesOf returns the samples of a row's group.
func (t *Table) samplesOf(row *Row) []int32 {
	p := t.profile
	groups := p.groups[t.filter.Event]
	i, _ := slices.BinarySearchFunc(groups, p.origins[row.Origin].class, func(g group, class int32) int {
		return int(p.origins[g.origin].class - class)
	})
	return groups[i].samples
}
