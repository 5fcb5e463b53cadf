package report

import (
	"slices"

	"github.com/perfrep/perfrep/internal/printable"
)

// A rowMaker sums samples into rows. It sorts them by their keys' ranks, so
// that each row is a run of samples, and then sorts the runs.
type rowMaker struct {
	*labels
	levels []level // a flat report has one
	ranks  [numFields][]uint32
	sorter sorter

	columnOf []int // by event: its index in its table's Events
}

// A level is how to make the rows of one depth.
type level struct {
	keys []Field // in order of precedence
	// order is the fields that move a row from its place by keys alone.
	order []Field
}

func newRowMaker(l *labels, r *Report) *rowMaker {
	m := &rowMaker{labels: l, columnOf: make([]int, len(l.profile.Header.Events))}
	m.sorter.reserve(len(l.profile.Samples))
	levels := r.Levels
	if levels == nil {
		levels = [][]Field{only(r.Columns, Field.IsKey)}
	}
	precedence := union(l.options.Sort, r.Columns)
	for _, keys := range levels {
		m.levels = append(m.levels, newLevel(keys, precedence))
		for _, key := range keys {
			m.ranks[key] = l.keyRanks(key, &m.sorter)
		}
	}
	return m
}

func newLevel(keys, precedence []Field) level {
	order := only(precedence, func(f Field) bool { return f.isFigure() || slices.Contains(keys, f) })
	keys = only(order, Field.IsKey)
	// No rows tie in all keys, and they start in the order of the last keys.
	order = trimRight(trimRight(order, Field.isFigure), Field.IsKey)
	return level{keys, order}
}

func trimRight(fields []Field, drop func(Field) bool) []Field {
	for len(fields) > 0 && drop(fields[len(fields)-1]) {
		fields = fields[:len(fields)-1]
	}
	return fields
}

// table returns the table of a group, if any of its events has samples.
func (m *rowMaker) table(group eventGroup, events []eventSamples) (Table, bool) {
	t := Table{Title: group.title, leadsGroup: group.leadsGroup}
	var samples []int32
	for i := group.first; i < group.first+group.size; i++ {
		event := &events[i]
		if event.all == (Weight{}) {
			continue
		}
		total := event.all
		if m.options.Relative {
			total = event.shown
		}
		m.columnOf[i] = len(t.Events)
		t.Events = append(t.Events, m.profile.Header.Events[i].Name)
		t.Totals = append(t.Totals, total)
		if samples == nil {
			samples = event.samples
		} else {
			samples = append(samples, event.samples...)
		}
	}
	t.lastComms = m.longestLastComm(samples)
	m.addRows(&t, samples, 0, true)
	return t, len(t.Events) > 0
}

func (m *rowMaker) longestLastComm(samples []int32) int {
	longest := 0
	seen := make([]bool, len(m.threads))
	for _, s := range samples {
		if thread := m.threadOf[s]; !seen[thread] {
			seen[thread] = true
			longest = max(longest, len(printable.String(m.threads[thread].thread.Name)))
		}
	}
	return longest
}

// addRows adds the rows of one depth that samples make, each followed by those
// below it. They go to belowLimit unless both they and their parent are shown.
func (m *rowMaker) addRows(t *Table, samples []int32, depth int, parentShown bool) {
	level := m.levels[depth]
	runs := m.sumRuns(samples, level.keys, len(t.Events))
	if parentShown && m.options.MinPercent == 0 {
		t.Rows = slices.Grow(t.Rows, runs.len())
	}
	for _, i := range m.orderRuns(runs, level.order) {
		row := Row{Depth: int32(depth), Weights: runs.weightsOf(i)}
		m.setKeys(&row, runs.samplesOf(i)[0], level.keys)
		// perf compares in single precision, and looks only at a group's first event.
		shown := parentShown && float32(row.Weights[0].Percent(t.Totals[0])) >= float32(m.options.MinPercent)
		if shown {
			t.Rows = append(t.Rows, row)
		} else {
			t.belowLimit = append(t.belowLimit, row)
		}
		if depth+1 < len(m.levels) {
			m.addRows(t, runs.samplesOf(i), depth+1, shown)
		}
	}
}

// runs is samples divided into the runs that agree in some keys.
type runs struct {
	samples []int32
	bounds  []int32  // run i is samples[bounds[i]:bounds[i+1]]
	weights []Weight // for each run, one for each event
	events  int
}

func (r *runs) len() int                  { return len(r.bounds) - 1 }
func (r *runs) samplesOf(i int32) []int32 { return r.samples[r.bounds[i]:r.bounds[i+1]] }

func (r *runs) weightsOf(i int32) []Weight {
	start := int(i) * r.events
	return r.weights[start : start+r.events : start+r.events]
}

// sumRuns reorders samples by keys, and sums those that agree in all.
func (m *rowMaker) sumRuns(samples []int32, keys []Field, events int) *runs {
	for _, key := range slices.Backward(keys) {
		ranks := m.ranks[key]
		m.sorter.sort(samples, func(s int32) uint64 { return uint64(ranks[s]) })
	}
	r := &runs{samples: samples, bounds: make([]int32, 0, len(samples)+1), events: events}
	for i, s := range samples {
		if i == 0 || m.differ(samples[i-1], s, keys) {
			r.bounds = append(r.bounds, int32(i))
		}
	}
	r.bounds = append(r.bounds, int32(len(samples)))
	r.weights = make([]Weight, r.len()*events)
	for i := range int32(r.len()) {
		weights := r.weightsOf(i)
		for _, s := range r.samplesOf(i) {
			sample := &m.profile.Samples[s]
			weights[m.columnOf[sample.Event]].add(Weight{sample.Count, sample.Period})
		}
	}
	return r
}

func (m *rowMaker) differ(a, b int32, keys []Field) bool {
	for _, key := range keys {
		if m.ranks[key][a] != m.ranks[key][b] {
			return true
		}
	}
	return false
}

// orderRuns returns the runs' indexes, sorted by fields. A figure descends, by
// a group's first event and then by each of the others.
func (m *rowMaker) orderRuns(r *runs, fields []Field) []int32 {
	order := indexes(r.len())
	for _, f := range slices.Backward(fields) {
		if ranks := m.ranks[f]; f.IsKey() {
			m.sorter.sort(order, func(i int32) uint64 { return uint64(ranks[r.samplesOf(i)[0]]) })
			continue
		}
		for event := r.events - 1; event >= 0; event-- {
			m.sorter.sort(order, func(i int32) uint64 { return ^r.weightsOf(i)[event].amount(f) })
		}
	}
	return order
}

// amount returns the number behind a figure.
func (w Weight) amount(figure Field) uint64 {
	if figure == Samples {
		return w.Samples
	}
	return w.Period
}

// setKeys gives a row the keys of one of its samples.
func (m *rowMaker) setKeys(row *Row, s int32, keys []Field) {
	sample := &m.profile.Samples[s]
	thread, frame := &m.threads[m.threadOf[s]], &m.frames[sample.Frame]
	for _, key := range keys {
		switch key {
		case Comm:
			row.Comm = thread.comm
		case Thread:
			row.Thread = &thread.thread
		case Process:
			row.Process = &thread.process
		case DSO:
			row.DSO = m.files[frame.file].name
		case Symbol:
			row.Symbol = &frame.location
		default:
			row.CPU = sample.CPU
		}
	}
}
