package saved

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/report"
)

func (r *textReader) build() (*Input, error) {
	b := newBuilder("a text report", r.size)
	b.Profile.Stats.LostSamples = map[int]uint64{-1: r.lost}
	for _, key := range r.pins {
		b.addField(key)
	}
	for _, t := range r.tables {
		if err := r.checkEnd(t, b); err != nil {
			return nil, err
		}
		names, err := t.eventNames()
		if err != nil {
			return nil, err
		}
		for _, f := range slices.Concat(t.levels...) {
			if f != ignored {
				b.addField(f)
			}
		}
		weights, totals, uncounted := t.weigh()
		b.Uncounted = cmp.Or(b.Uncounted, uncounted)
		for e, name := range names {
			event := b.addEvent(name, totals[e])
			for i, row := range t.rows {
				if err := b.addRow(event, row.rowKeys, weights[e][i]); err != nil {
					return nil, err
				}
			}
		}
	}
	return b.finish(), nil
}

// eventNames returns a name for each event that has numbers.
func (t *table) eventNames() ([]string, error) {
	names := t.names
	if names == nil {
		return []string{""}, nil
	}
	if t.events = cmp.Or(t.events, len(names)); t.events < len(names) {
		names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return strings.HasPrefix(name, "dummy") })
	}
	if t.events != len(names) {
		return nil, lineError(t.start, "the group has %d events, but its rows have numbers for %d and don't say which: save it with --no-group", len(t.names), t.events)
	}
	return names, nil
}

// checkEnd looks for rows that were lost. A report doesn't say that a filter or
// a limit hid some, so the shares alone can't tell. perf follows a table with
// blank lines, but perfrep doesn't.
func (r *textReader) checkEnd(t *table, b *builder) error {
	const largeShare = whole / 100
	if t.stable {
		if t.layout == nil || !t.summed {
			return lineError(max(t.start, t.last), "the table lacks its last line, (smaller rows): the report is cut short")
		}
		return nil
	}
	if t.layout == nil || len(t.rows) == 0 && !t.closed && (len(r.tables) == 1 || t.start+8 > len(r.lines) && r.lines[len(r.lines)-1] != "") {
		return lineError(len(r.lines)-1, "the report ends before the rows of its table: it is cut short, or a filter hid them all")
	}
	shown, complete := t.shown()
	tail := r.lines[min(max(t.last, t.start)+1, len(r.lines)):]
	if complete || t.closed || len(t.rows) == 0 || len(tail) > 1 && tail[len(tail)-1] == "" && tail[len(tail)-2] == "" {
		return nil
	}
	lacking := lineError(t.last, "the rows end here, at %.2f%% of the total", shown*100)
	last := t.rows[len(t.rows)-1].figures[0]
	switch {
	case r.unended && t.last == len(r.lines)-1:
		return explain(lacking, "and without a line break: the report is cut short")
	case r.byPerf && !slices.Contains(tail, ""):
		return explain(lacking, "and without perf's closing lines: the report is cut short")
	case len(r.pins) > 0:
	case max(last[report.Overhead], last[report.Children]) >= largeShare:
		b.Uncounted = explain(lacking, "so rows of 1% or more may have been cut off or hidden: save the whole report, or use --format json")
	default:
		b.Partial = explain(lacking, "so the rest were hidden by a filter or a limit, or cut off")
	}
	return nil
}

func explain(err error, more string) error { return fmt.Errorf("%w, %s", err, more) }
