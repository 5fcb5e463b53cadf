package report

import (
	"math"
	"slices"

	"github.com/perfrep/perfrep/internal/number/capped"
	"github.com/perfrep/perfrep/internal/number/radix"
	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/profile"
)

// A rowMaker sums entries into rows. It sorts them by their keys' ranks, so
// that each row is a run of entries, and then sorts the runs.
type rowMaker struct {
	*nameTable
	levels []level             // a flat report has one
	ranks  [maxFields][]uint32 // see rankOf
	sorter radix.Sorter

	entries []entry
	chains  *chains // nil without call graphs

	limited    Field    // the figure that MinPercent looks at
	columnOf   []int    // by event: its index in its table's Events
	unfiltered []Weight // by index in its table's Events: all of an event's samples

	derived       []Field // the figures that have weights of their own
	leadingColumn int     // the index in its table's Events of [Options.GroupSortIndex]
}

// A level is how to make the rows of one depth.
type level struct {
	keys []Field // in order of precedence
	// order is the fields that move a row from its place by keys alone.
	order []Field
}

// newRowMaker also sets r's pinned keys.
func newRowMaker(p *profile.Profile, r *Report) (*rowMaker, error) {
	m := &rowMaker{limited: Overhead, derived: only(r.Columns, Field.isDerived), columnOf: make([]int, len(p.Header.Events))}
	if r.options.showsChildren() {
		m.limited = Children
	}
	var origins []origin
	var parts []part
	if r.options.usesStacks() {
		parts, origins = divideSamples(p.Samples)
	} else {
		m.entries, origins = plainEntries(p.Samples)
	}
	var err error
	if m.nameTable, err = newNameTable(p, r.options, origins); err != nil {
		return nil, err
	}
	r.pin(m.pins)
	m.sorter.Reserve(max(len(m.entries), len(p.Frames)))
	m.setLevels(r)
	if parts != nil {
		err = m.foldStacks(parts)
	}
	return m, err
}

func (m *rowMaker) setLevels(r *Report) {
	precedence := union(m.options.Sort, r.Columns)
	m.keysByDepth = r.keysByDepth()
	for _, keys := range m.keysByDepth {
		m.levels = append(m.levels, newLevel(keys, precedence))
		for _, key := range keys {
			m.ranks[key] = fieldInfos[key].rank(m.nameTable, &m.sorter)
		}
	}
}

// rankOf returns the number that orders an entry by one of the levels' keys.
func (m *rowMaker) rankOf(e int32, key Field) uint32 {
	if key.isOfFrame() {
		return m.ranks[key][m.entries[e].frame]
	}
	return m.ranks[key][m.entries[e].origin]
}

func newLevel(keys, precedence []Field) level {
	order := only(precedence, func(f Field) bool { return f.isFigure() || slices.Contains(keys, f) })
	keys = only(order, Field.IsKey)
	// No rows tie in all keys, and they start in the order of the last keys.
	weighs := func(f Field) bool { return f.isFigure() || f.isRatio() }
	order = trimRight(trimRight(order, weighs), func(f Field) bool { return !weighs(f) })
	return level{keys, order}
}

func trimRight(fields []Field, drop func(Field) bool) []Field {
	for len(fields) > 0 && drop(fields[len(fields)-1]) {
		fields = fields[:len(fields)-1]
	}
	return fields
}

// table returns the table of a group, if any of its events has samples.
func (m *rowMaker) table(group eventGroup, events []eventEntries) (Table, bool) {
	t := Table{Title: group.title, leadsGroup: group.leadsGroup}
	var entries []int32
	m.unfiltered, m.leadingColumn = nil, 0
	for i := group.first; i < group.first+group.size; i++ {
		event := &events[i]
		if event.all == (Weight{}) {
			continue
		}
		total := event.all
		if m.options.Relative {
			total = event.shown
		}
		if m.chains != nil && t.graphs == nil {
			t.graphs = &tableGraphs{chains: m.chains, event: i, total: event.all.Period}
			t.graphs.threshold = capped.FromFloat(float64(total.Period) * (m.options.Graph.MinPercent / 100))
		}
		if m.columnOf[i] = len(t.Events); i-group.first == m.options.GroupSortIndex {
			m.leadingColumn = m.columnOf[i]
		}
		t.Events = append(t.Events, m.profile.Header.Events[i].Name)
		t.Totals = append(t.Totals, total)
		if m.unfiltered = append(m.unfiltered, event.all); m.options.showsLatency() {
			t.latencyTotals = append(t.latencyTotals, m.totalLatency(i, event.all))
		}
		if entries == nil {
			entries = event.entries
		} else {
			entries = append(entries, event.entries...)
		}
	}
	t.lastComms = m.longestLastComm(entries)
	m.addRows(&t, entries, 0, true)
	return t, len(t.Events) > 0
}

func (m *rowMaker) longestLastComm(entries []int32) int {
	longest := 0
	seen := make([]bool, len(m.origins))
	for _, e := range entries {
		if origin := m.entries[e].origin; !seen[origin] {
			seen[origin] = true
			longest = max(longest, len(printable.String(m.origins[origin].thread.Name)))
		}
	}
	return longest
}

// addRows adds the rows of one depth that entries make, each followed by those
// below it. They go to belowLimit unless both they and their parent are shown.
func (m *rowMaker) addRows(t *Table, entries []int32, depth int, parentShown bool) {
	level := m.levels[depth]
	runs := m.sumRuns(entries, depth, len(t.Events))
	m.sumDerived(runs)
	order := m.orderRuns(runs, level.order)
	if parentShown && m.options.MinPercent == 0 {
		t.reserveRows(runs.len(), m.options.TextOnly)
	}
	for _, i := range order {
		weights, ref := runs.weightsOf(i), rowRef{runs, i}
		// perf compares in single precision, and looks only at a group's first event.
		shown := parentShown && float32(weights[0].share(m.limited, t.Totals[0])) >= float32(m.options.MinPercent)
		switch {
		case !shown:
			t.belowLimit = append(t.belowLimit, ref)
		case m.options.TextOnly:
			t.lazyRows = append(t.lazyRows, ref)
		default:
			t.Rows = append(t.Rows, Row{})
			ref.fill(&t.Rows[len(t.Rows)-1])
		}
		if shown && t.graphs != nil && depth+1 == len(m.levels) {
			t.graphs.add(t.rowCount()-1, weights[0].amount(m.limited), runs.entriesOf(i))
		}
		if depth+1 < len(m.levels) {
			m.addRows(t, runs.entriesOf(i), depth+1, shown)
		}
	}
}

// runs is entries divided into the runs that agree in some keys.
type runs struct {
	maker   *rowMaker
	depth   int
	entries []int32
	bounds  []int32  // run i is entries[bounds[i]:bounds[i+1]]
	weights []Weight // for each run, one for each event
	events  int

	derived      []Weight // for each run, see [derivedWeights]
	derivedParts int
}

func (r *runs) len() int                  { return len(r.bounds) - 1 }
func (r *runs) entriesOf(i int32) []int32 { return r.entries[r.bounds[i]:r.bounds[i+1]] }

func (r *runs) weightsOf(i int32) []Weight { return partOf(r.weights, i, r.events) }
func (r *runs) derivedOf(i int32) []Weight { return partOf(r.derived, i, r.events*r.derivedParts) }

// weightsFor returns a run's weights under a derived figure.
func (r *runs) weightsFor(i int32, figure Field) []Weight {
	return derivedWeights(r.derivedOf(i), figure, r.events)
}

func partOf(weights []Weight, i int32, size int) []Weight {
	start := int(i) * size
	return weights[start : start+size : start+size]
}

// sumRuns reorders entries by a level's keys, and sums those that agree in all.
func (m *rowMaker) sumRuns(entries []int32, depth, events int) *runs {
	keys := m.levels[depth].keys
	for _, key := range slices.Backward(keys) {
		m.sorter.Sort(entries, func(e int32) uint64 { return uint64(m.rankOf(e, key)) })
	}
	r := &runs{maker: m, depth: depth, entries: entries, bounds: make([]int32, 0, len(entries)+1), events: events}
	for i, e := range entries {
		if i == 0 || m.differ(entries[i-1], e, keys) {
			r.bounds = append(r.bounds, int32(i))
		}
	}
	r.bounds = append(r.bounds, int32(len(entries)))
	r.weights = make([]Weight, r.len()*events)
	for i := range int32(r.len()) {
		weights := r.weightsOf(i)
		for _, e := range r.entriesOf(i) {
			entry := &m.entries[e]
			weights[m.columnOf[m.origins[entry.origin].event]].add(entry.weightAt(depth))
		}
	}
	return r
}

func (m *rowMaker) differ(a, b int32, keys []Field) bool {
	for _, key := range keys {
		if m.rankOf(a, key) != m.rankOf(b, key) {
			return true
		}
	}
	return false
}

// orderRuns returns the runs' indexes, sorted by fields. A figure descends, by
// a group's leading event and then by each of the others.
func (m *rowMaker) orderRuns(r *runs, fields []Field) []int32 {
	order := radix.Indexes(r.len())
	for _, f := range slices.Backward(fields) {
		if f.isRatio() {
			m.sortByRatio(order, r, f)
			continue
		}
		if f.IsKey() {
			m.sorter.Sort(order, func(i int32) uint64 { return uint64(m.rankOf(r.entriesOf(i)[0], f)) })
			continue
		}
		if f.isOfChildren() && m.chains != nil {
			m.sorter.Sort(order, func(i int32) uint64 { return m.nesting(r.entriesOf(i)) })
		}
		for event := r.events - 1; event >= 0; event-- {
			m.sortByFigure(order, r, f, event)
		}
		if m.leadingColumn > 0 {
			m.sortByFigure(order, r, f, m.leadingColumn)
		}
	}
	return order
}

func (m *rowMaker) sortByFigure(order []int32, r *runs, figure Field, event int) {
	if figure.isDerived() {
		m.sorter.Sort(order, func(i int32) uint64 { return ^r.weightsFor(i, figure)[event].amount(figure) })
	} else {
		m.sorter.Sort(order, func(i int32) uint64 { return ^r.weightsOf(i)[event].amount(figure) })
	}
}

func (m *rowMaker) sortByRatio(order []int32, r *runs, key Field) {
	ratios := make([]float64, r.len())
	for i := range ratios {
		ratios[i] = fieldInfos[key].ratio(rowRef{r, int32(i)}.fill(new(Row)))
	}
	m.sorter.Sort(order, func(i int32) uint64 { return ^math.Float64bits(ratios[i]) })
}

// nesting orders the rows of equal Children as perf does beside call graphs: by
// their longest chain, which puts a caller before its only callee.
func (m *rowMaker) nesting(entries []int32) uint64 {
	var longest uint32
	for _, e := range entries {
		longest = max(longest, m.entries[e].longestChain)
	}
	if m.options.Graph.CalleeFirst {
		return uint64(longest)
	}
	return uint64(^longest)
}
