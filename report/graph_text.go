package report

import (
	"cmp"
	"slices"
	"strconv"
)

// perf's layout of call graphs.
const (
	treeMargin  = "            "
	openLevel   = "|          " // a fork that has more branches to come
	closedLevel = "           "
	flatMargin  = "                "
)

// A graphWriter writes a table's call graphs as text.
type graphWriter struct {
	*graphBuilder
	layout    *TextOptions
	separator string // between the frames of a folded chain
	text      []byte
	indent    []byte
	send      func(text []byte) (empty []byte)
}

func (w *graphWriter) writeGraph(row rowGraph) {
	if w.Style == FlatGraph || w.Style == FoldedGraph {
		w.writeChains(row)
	} else {
		w.writeTree(row)
	}
}

// spill sends the text on once there is enough of it.
func (w *graphWriter) spill() {
	if len(w.text) >= pieceSize {
		w.text = w.send(w.text)
	}
}

func (w *graphWriter) writeTree(row rowGraph) {
	start := len(w.text)
	w.indent = append(w.indent[:0], treeMargin...)
	top := w.split(w.gather(row))
	if len(top.branches) == 1 && top.branches[0].period == row.period {
		w.writeTrunk(top.branches[0])
		top = w.split(top.branches[0].suffixes)
	}
	drawn := len(w.text) > start || len(top.branches) > 0
	// Here the fractal's whole includes the chains that have ended; further down it doesn't.
	w.writeFork(top, Weight{Samples: top.onward.Samples, Period: row.period})
	if drawn {
		w.text = append(w.text, '\n')
	}
}

// writeTrunk writes the frames that all of a row's chains begin with.
func (w *graphWriter) writeTrunk(b branch) {
	run := w.advance(b)
	if w.OmitTop {
		run = run[1:]
	}
	if len(run) > 0 {
		w.text = append(w.text, treeMargin+"|\n"+treeMargin+"---"...)
		w.writeRun(b, run, len(limited(run, w.MaxBranches)), "   ")
	}
}

// writeRun writes the first count of the nodes that a branch has just passed. The
// line of the first is begun already, and the rest are set in by one more level.
func (w *graphWriter) writeRun(b branch, run []uint32, count int, level string) {
	w.indent = append(w.indent, level...)
	for i, node := range run[:count] {
		if i > 0 {
			w.text = append(w.text, w.indent...)
		}
		if w.text = w.appendNode(w.text, node); w.history != nil {
			w.text = w.appendBranchMeans(w.text, b.suffixes, len(run)-i)
		}
		w.text = append(w.text, '\n')
	}
}

// writeFork writes the branches of a fork, which are shares of whole in a fractal.
func (w *graphWriter) writeFork(s split, whole Weight) {
	rest, total := whole, w.total
	if w.Style == FractalGraph {
		total = whole.Period
	}
	depth := len(w.indent)
	for i, b := range limited(s.branches, w.MaxBranches) {
		w.spill()
		weight := w.weigh(b)
		rest.Samples, rest.Period = rest.Samples-weight.Samples, rest.Period-weight.Period
		level := openLevel
		if i == len(s.branches)-1 && (w.Style != FractalGraph || rest.Period == 0) {
			level = closedLevel
		}
		w.text = append(append(w.text, w.indent...), "|\n"...)
		w.startBranch(level, weight, total)
		run := w.advance(b)
		w.writeRun(b, run, len(run), level)
		below := w.split(b.suffixes)
		w.writeFork(below, below.onward)
		w.indent = w.indent[:depth]
	}
	if w.Style == FractalGraph && rest.Period != 0 && rest.Period != whole.Period {
		w.startBranch(closedLevel, rest, total)
		w.text = append(w.text, "[...]\n"...)
	}
	w.release(s)
}

func (w *graphWriter) startBranch(level string, weight Weight, total uint64) {
	w.text = append(append(w.text, w.indent...), level[0], '-', '-')
	w.text = append(w.appendValue(w.text, weight, total), "--"...)
}

func (w *graphWriter) appendValue(b []byte, weight Weight, total uint64) []byte {
	if w.Value == Samples || w.Value == Period {
		return strconv.AppendUint(b, weight.amount(w.Value), 10)
	}
	percent := weight.Percent(Weight{Period: total})
	begin, end := w.layout.colorOf(percent)
	return append(appendPercent(append(b, begin...), percent), end...)
}

// writeChains writes the flat and the folded style.
func (w *graphWriter) writeChains(row rowGraph) {
	endings := w.appendEndings(nil, w.gather(row), 0)
	slices.SortFunc(endings, func(a, b ending) int {
		if c := cmp.Compare(b.ends.Period, a.ends.Period); c != 0 {
			return c
		}
		return slices.Compare(a.nodes, b.nodes)
	})
	for _, e := range limited(endings, w.MaxBranches) {
		w.spill()
		if w.Style == FlatGraph {
			w.writeFlat(e)
		} else {
			w.writeFolded(e)
		}
	}
}

func (w *graphWriter) writeFlat(e ending) {
	w.text = append(w.appendValue(append(w.text, closedLevel...), e.all, w.total), '\n')
	for _, node := range e.nodes {
		w.text = append(w.appendNode(append(w.text, flatMargin...), node), '\n')
	}
	w.text = append(w.text, '\n')
}

func (w *graphWriter) writeFolded(e ending) {
	w.text = w.appendValue(w.text, e.ends, w.total)
	separator := " "
	for _, node := range e.nodes {
		w.text = w.appendNode(append(w.text, separator...), node)
		separator = w.separator
	}
	w.text = append(w.text, '\n')
}

// limited returns the first n items, or all if n is 0.
func limited[T any](items []T, n int) []T {
	if n > 0 && n < len(items) {
		return items[:n]
	}
	return items
}
