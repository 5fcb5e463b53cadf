package report

import "slices"

// A rowRef is all that it takes to make a [Row], in a seventh of its memory.
type rowRef struct {
	runs *runs
	run  int32
}

// fill gives a row the run's weights, and the keys of one of its entries.
func (ref rowRef) fill(row *Row) *Row {
	m, depth := ref.runs.maker, ref.runs.depth
	e := &m.entries[ref.runs.entriesOf(ref.run)[0]]
	*row = Row{Depth: int32(depth), Weights: ref.runs.weightsOf(ref.run), names: m.nameTable, origin: e.origin, frame: e.frame}
	if ref.runs.derived != nil {
		row.derived = ref.runs.derivedOf(ref.run)
	}
	for _, key := range m.levels[depth].keys {
		if set := fieldInfos[key].set; set != nil {
			set(row)
		}
		if key.isRatio() {
			row.run = new(ref)
		}
	}
	return row
}

func (t *Table) reserveRows(n int, lazy bool) {
	if lazy {
		t.lazyRows = slices.Grow(t.lazyRows, n)
	} else {
		t.Rows = slices.Grow(t.Rows, n)
	}
}

// rowCount returns the number of rows that are shown.
func (t *Table) rowCount() int { return len(t.Rows) + len(t.lazyRows) }

// row returns a row, which it may make in scratch. Those below the limit follow those that are shown.
func (t *Table) row(i int, scratch *Row) *Row {
	switch {
	case i < len(t.Rows):
		return &t.Rows[i]
	case i < t.rowCount():
		return t.lazyRows[i-len(t.Rows)].fill(scratch)
	}
	return t.belowLimit[i-t.rowCount()].fill(scratch)
}

// rowInAnyOrder is like row, for a pass over them all. Where it can, it takes them
// in the order of their keys, in which they lie in memory.
func (t *Table) rowInAnyOrder(i int, scratch *Row) *Row {
	if len(t.lazyRows) > 0 && t.lazyRows[0].runs.len() == len(t.lazyRows)+len(t.belowLimit) {
		return rowRef{t.lazyRows[0].runs, int32(i)}.fill(scratch)
	}
	return t.row(i, scratch)
}
