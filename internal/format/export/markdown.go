package export

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/text/table"
	"github.com/perfrep/perfrep/report"
)

// Markdown writes a report's tables in GitHub's flavour. Unless maxRows is 0,
// each has only so many of its heaviest rows, and then one that sums the rest.
func Markdown(w io.Writer, r *report.Report, maxRows int) error {
	var blocks []string
	for i := range r.Tables {
		t := markdownTable{report: r, Table: &r.Tables[i]}
		blocks = append(blocks, "### "+table.EscapeMarkdown(t.Title)+"\n", t.facts(), t.layOut(maxRows).Markdown())
	}
	_, err := io.WriteString(w, strings.Join(blocks, "\n"))
	return err
}

type markdownTable struct {
	*report.Table
	report *report.Report
}

// facts lists what holds for the whole table.
func (t markdownTable) facts() string {
	var list strings.Builder
	for i, event := range t.Events {
		fmt.Fprintf(&list, "- Total of %s: %d samples, period %d\n", table.EscapeMarkdown(event), t.Totals[i].Samples, t.Totals[i].Period)
	}
	if t.report.LostSamples > 0 {
		fmt.Fprintf(&list, "- Lost samples: %d\n", t.report.LostSamples)
	}
	for _, pin := range t.report.Pinned {
		fmt.Fprintf(&list, "- %s: %s\n", pin.Key.Title(), table.EscapeMarkdown(pin.Value))
	}
	return list.String()
}

func (t markdownTable) layOut(maxRows int) *table.Table {
	out := &table.Table{Columns: t.columns()}
	shown := t.heaviest(maxRows)
	type figureOfEvent struct {
		figure report.Field
		event  int
	}
	rest, restPercent := make([]report.Weight, len(t.Events)), map[figureOfEvent]float64{}
	for i := range t.Rows {
		switch row := &t.Rows[i]; {
		case shown[i]:
			percent := func(f report.Field, event int) float64 { return t.Percent(row, f, event) }
			out.Add(t.cells(row.Weights, percent, true, func(key report.Field) string { return t.keyCell(row, key) })...)
		case row.Depth == 0: // a deeper row is counted in its parent
			for event, w := range row.Weights {
				rest[event].Samples += w.Samples
				rest[event].Period += w.Period
				for _, f := range t.report.Columns {
					if isDerived(f) {
						restPercent[figureOfEvent{f, event}] += t.Percent(row, f, event)
					}
				}
			}
		}
	}
	if hidden := len(t.Rows) - len(out.Rows); hidden > 0 {
		label := fmt.Sprintf("(%d more)", hidden)
		percent := func(f report.Field, event int) float64 { return restPercent[figureOfEvent{f, event}] }
		out.Add(t.cells(rest, percent, false, func(report.Field) (cell string) {
			cell, label = label, ""
			return cell
		})...)
	}
	return out
}

func (t markdownTable) columns() (columns []table.Column) {
	for _, f := range t.report.Columns {
		title := f.Title()
		if f == report.Overhead && slices.Contains(t.report.Columns, report.Children) {
			title = "Self"
		}
		switch {
		case f.IsKey():
			columns = append(columns, table.Column{Title: title, Code: true})
		case len(t.Events) == 1:
			columns = append(columns, table.Column{Title: title, Number: true})
		default:
			for _, event := range t.Events {
				columns = append(columns, table.Column{Title: title + " of " + event, Number: true})
			}
		}
	}
	return columns
}

// heaviest marks the n rows with the largest share of any event. Ties go to
// the earlier row, so a parent is never left out for its child.
func (t markdownTable) heaviest(n int) []bool {
	shares, order := make([]float64, len(t.Rows)), make([]int, len(t.Rows))
	for i := range t.Rows {
		order[i] = i
		for event, w := range t.Rows[i].Weights {
			shares[i] = max(shares[i], w.Percent(t.Totals[event]), w.ChildrenPercent(t.Totals[event]),
				t.Percent(&t.Rows[i], report.Latency, event), t.Percent(&t.Rows[i], report.LatencyChildren, event))
		}
	}
	if n > 0 && n < len(order) {
		slices.SortFunc(order, func(i, j int) int { return cmp.Or(cmp.Compare(shares[j], shares[i]), i-j) })
		order = order[:n]
	}
	shown := make([]bool, len(t.Rows))
	for _, i := range order {
		shown[i] = true
	}
	return shown
}

// cells leaves Children empty for a sum of rows, since their samples overlap.
func (t markdownTable) cells(weights []report.Weight, percent func(report.Field, int) float64, oneRow bool, key func(report.Field) string) (cells []string) {
	for _, f := range t.report.Columns {
		if f.IsKey() {
			cells = append(cells, key(f))
			continue
		}
		for event, w := range weights {
			cell := ""
			switch {
			case f == report.Samples:
				cell = countText(w.Samples)
			case f == report.Period:
				cell = countText(w.Period)
			case f == report.Overhead:
				cell = percentText(w.Period, t.Totals[event], 2) + "%"
			case isDerived(f) && (oneRow || f != report.LatencyChildren):
				cell = decimalText(percent(f, event), 2) + "%"
			case oneRow:
				cell = percentText(w.Children, t.Totals[event], 2) + "%"
			}
			cells = append(cells, cell)
		}
	}
	return cells
}

func (t markdownTable) keyCell(row *report.Row, key report.Field) string {
	if !slices.Contains(fieldsOf(t.report, row), key) {
		return ""
	}
	if key == report.Symbol && row.Symbol.Inlined {
		return row.Text(key) + " (inlined)"
	}
	return row.Text(key)
}
