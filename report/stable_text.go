package report

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/perfrep/perfrep/internal/text/printable"
)

// stableVersion goes up with any change to the layout or to how names are
// normalized, since that changes the reports that people have committed.
const stableVersion = 1

// StableOptions says how coarse [Report.WriteStable] is. Both are percentages.
type StableOptions struct {
	// Step is what shares are rounded to: a multiple of 0.01, up to 100.
	Step float64
	// Limit is the share below which rows are summed into one. At half of Step,
	// a row comes or goes only when its rounded share would change anyway.
	Limit float64
}

// WriteStable writes the report for a text diff: rows in the order of their
// keys, with rounded shares and nothing else that varies between runs. No line
// depends on the width of another. It leaves out counts and call graphs. The
// report must be flat, and built with [Options.Stable].
func (r *Report) WriteStable(w io.Writer, opts StableOptions) error {
	switch hundredths := opts.Step * 100; {
	case !r.options.Stable || r.Levels != nil:
		return errors.New("a stable report needs Options.Stable and no Levels")
	case !(hundredths >= 1 && hundredths <= 100*100) || math.Abs(hundredths-math.Round(hundredths)) > 1e-6:
		return fmt.Errorf("a stable report's step must be a multiple of 0.01, from 0.01 to 100, not %g", opts.Step)
	}
	layout := newStableLayout(r, opts)
	out := bufio.NewWriter(w) // its first error lasts until Flush
	fmt.Fprintf(out, "# perfrep stable report, format %d\n", stableVersion)
	fmt.Fprintf(out, "# Shares are rounded to %g%%. Rows below %g%% are summed.\n", layout.Step, layout.Limit)
	for _, pin := range r.Pinned {
		fmt.Fprintf(out, "# %s: %s\n", pin.Key, printable.String(pin.Value))
	}
	for i := range r.Tables {
		layout.writeTable(out, &r.Tables[i])
	}
	return out.Flush()
}

type stableLayout struct {
	StableOptions
	shares, keys []Field
	decimals     int // of Step
}

func newStableLayout(r *Report, opts StableOptions) *stableLayout {
	s := &stableLayout{StableOptions: opts, shares: []Field{Overhead}, keys: only(r.Columns, Field.IsKey)}
	s.Limit = max(s.Limit, r.options.MinPercent)
	if shares := only(r.Columns, Field.isShare); len(shares) > 0 {
		s.shares = shares
	}
	_, fraction, _ := strings.Cut(strconv.FormatFloat(opts.Step, 'f', 2, 64), ".")
	s.decimals = len(strings.TrimRight(fraction, "0"))
	return s
}

func (s *stableLayout) writeTable(out io.Writer, t *Table) {
	fmt.Fprintf(out, "\n# Event: %s\n# %s\n", printable.String(t.Title), strings.Join(s.titles(t), "  "))

	type line struct{ shares, keys []string }
	var lines []line
	small := Row{Weights: make([]Weight, len(t.Events)), derived: make([]Weight, len(t.Events)*derivedParts(s.shares))}
	var scratch Row
	for i := range t.rowCount() + len(t.belowLimit) {
		row := *t.row(i, &scratch)
		if s.reachesLimit(&row, t) {
			lines = append(lines, line{s.shareCells(&row, t, true), s.keyCells(&row)})
			continue
		}
		for event, weight := range row.Weights {
			small.Weights[event].add(weight)
		}
		for n, weight := range row.derived {
			small.derived[n].add(weight)
		}
	}
	slices.SortFunc(lines, func(a, b line) int {
		return cmp.Or(slices.Compare(a.keys, b.keys), slices.Compare(a.shares, b.shares))
	})
	// This line is there even at 0%, so that it never comes or goes.
	lines = append(lines, line{s.shareCells(&small, t, false), []string{"(smaller rows)"}})
	for _, l := range lines {
		fmt.Fprintln(out, strings.TrimRight(strings.Join(slices.Concat(l.shares, l.keys), "  "), " "))
	}
}

func (s *stableLayout) titles(t *Table) []string {
	var titles []string
	for _, f := range s.shares {
		title := f.Title()
		if f == Overhead && slices.Contains(s.shares, Children) {
			title = "Self"
		}
		if len(t.Events) > 1 {
			title += " (" + printable.String(strings.Join(t.Events, ", ")) + ")"
		}
		titles = append(titles, title)
	}
	for _, key := range s.keys {
		titles = append(titles, key.Title())
	}
	return titles
}

// reachesLimit reports whether any of the shares that a row would show does.
func (s *stableLayout) reachesLimit(row *Row, t *Table) bool {
	for _, f := range s.shares {
		for event := range t.Events {
			if t.Percent(row, f, event) >= s.Limit {
				return true
			}
		}
	}
	return false
}

// shareCells has a dash for the Children of several rows, which overlap and so have no sum.
func (s *stableLayout) shareCells(row *Row, t *Table, isOneRow bool) []string {
	format := func(percent float64) string { return strconv.FormatFloat(percent, 'f', s.decimals, 64) + "%" }
	width := len(format(100))
	var cells []string
	for _, f := range s.shares {
		for event := range t.Events {
			cell := "-"
			if !f.isOfChildren() || isOneRow {
				cell = format(min(100, s.Step*math.Round(t.Percent(row, f, event)/s.Step)))
			}
			cells = append(cells, fmt.Sprintf("%*s", width, cell))
		}
	}
	return cells
}

func (s *stableLayout) keyCells(row *Row) []string {
	unpadded := textTable{report: &Report{}}
	cells := make([]string, len(s.keys))
	for i, key := range s.keys {
		if cell := fieldInfos[key].stableCell; cell != nil {
			cells[i] = printable.String(cell(row))
		} else {
			cells[i] = string(unpadded.appendKey(nil, row, key))
		}
	}
	return cells
}
