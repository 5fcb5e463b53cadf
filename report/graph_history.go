package report

import (
	"fmt"
	"strings"

	"github.com/perfrep/perfrep/profile"
)

// A mean is a sum, and how many values went into it.
type mean struct{ sum, count float64 }

func (m *mean) add(value float64, count uint64) {
	m.sum, m.count = m.sum+value*float64(count), m.count+float64(count)
}

func (m mean) value() float64 { return m.sum / max(m.count, 1) }

// branchMeans is what some records of one branch say on average.
type branchMeans struct{ predicted, aborted, cycles, iterations, iterationCycles mean }

func (m *branchMeans) add(b profile.TakenBranch, samples uint64) {
	if b.Predicted || b.Mispredicted {
		m.predicted.add(percentIf(!b.Mispredicted), samples)
	}
	if b != (profile.TakenBranch{}) {
		m.aborted.add(percentIf(b.Aborted), samples)
	}
	if b.Cycles > 0 {
		m.cycles.add(float64(b.Cycles), samples)
	}
	if b.Iterations > 0 {
		m.iterations.add(float64(b.Iterations), samples)
		m.iterationCycles.add(float64(b.IterationCycles), samples*uint64(b.Iterations))
	}
}

func percentIf(happened bool) float64 {
	if happened {
		return 100
	}
	return 0
}

// appendBranchMeans appends, in perf's words, what the records say of the node that suffixes passed so many steps ago.
func (c *chains) appendBranchMeans(b []byte, suffixes []chainSuffix, back int) []byte {
	var m branchMeans
	for _, s := range suffixes {
		m.add(c.profile.Frames[c.history[int(s.at)-back]].Branch, c.profile.Samples[s.sample].Count)
	}
	var words []string
	for _, figure := range []struct {
		format string
		mean
		usual float64
	}{
		{"predicted:%.1f%%", m.predicted, 100}, {"abort:%.1f%%", m.aborted, 0},
		{"cycles:%.0f", m.cycles, 0}, {"iter:%.0f", m.iterations, 0}, {"avg_cycles:%.0f", m.iterationCycles, 0},
	} {
		if figure.count > 0 && figure.value() != figure.usual {
			words = append(words, fmt.Sprintf(figure.format, figure.value()))
		}
	}
	if len(words) == 0 {
		return b
	}
	return fmt.Appendf(b, " (%s)", strings.Join(words, " "))
}
