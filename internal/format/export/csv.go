package export

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/report"
)

// csvDecimals lets a share of one in a million show.
const csvDecimals = 4

// A csvLine is one event's part of a row.
type csvLine struct {
	event         string
	weight, total report.Weight
	// path is the row, after its ancestors in a hierarchy.
	path []*report.Row
	// percent returns a figure of the row.
	percent func(*report.Row, report.Field) float64
}

type csvColumn struct {
	title string
	cell  func(*csvLine) string
}

// CSV writes all of a report's tables as one, by RFC 4180, with a line for each row and event.
func CSV(w io.Writer, r *report.Report) error {
	out := csv.NewWriter(w)
	out.UseCRLF = true
	columns := csvColumns(r)
	cells := each(columns, func(c csvColumn) string { return c.title })
	if err := out.Write(cells); err != nil {
		return err
	}
	for _, t := range r.Tables {
		for event, name := range t.Events {
			line := csvLine{event: csvText(name), total: t.Totals[event]}
			line.percent = func(row *report.Row, figure report.Field) float64 { return t.Percent(row, figure, event) }
			for i := range t.Rows {
				row := &t.Rows[i]
				line.path, line.weight = append(line.path[:row.Depth], row), row.Weights[event]
				if line.weight == (report.Weight{}) { // the row is there for another event of the group
					continue
				}
				for n, c := range columns {
					cells[n] = c.cell(&line)
				}
				if err := out.Write(cells); err != nil {
					return err
				}
			}
		}
	}
	out.Flush()
	return out.Error()
}

func csvColumns(r *report.Report) []csvColumn {
	columns := []csvColumn{
		{"event", func(l *csvLine) string { return l.event }},
		{"overhead", func(l *csvLine) string { return percentText(l.weight.Period, l.total, csvDecimals) }},
		{"samples", func(l *csvLine) string { return countText(l.weight.Samples) }},
		{"period", func(l *csvLine) string { return countText(l.weight.Period) }},
		{"total_period", func(l *csvLine) string { return countText(l.total.Period) }},
	}
	if hasChildren(r) {
		columns = append(columns,
			csvColumn{"overhead_children", func(l *csvLine) string { return percentText(l.weight.Children, l.total, csvDecimals) }},
			csvColumn{"period_children", func(l *csvLine) string { return countText(l.weight.Children) }})
	}
	for f := range report.Fields() {
		if isDerived(f) && slices.Contains(r.Columns, f) {
			columns = append(columns, csvColumn{f.String(), func(l *csvLine) string { return decimalText(l.percent(l.path[len(l.path)-1], f), csvDecimals) }})
		}
	}
	if r.Levels != nil {
		columns = append(columns, csvColumn{"depth", func(l *csvLine) string { return strconv.Itoa(len(l.path) - 1) }})
	}
	for _, pin := range r.Pinned {
		if !slices.Contains(r.Columns, pin.Key) {
			columns = append(columns, csvColumn{pin.Key.String(), func(*csvLine) string { return csvText(pin.Value) }})
		}
	}
	for _, f := range r.Columns {
		if f.IsKey() {
			columns = append(columns, csvKeyColumns(r, f)...)
		}
	}
	return columns
}

func csvKeyColumns(r *report.Report, key report.Field) []csvColumn {
	depth := max(0, slices.IndexFunc(r.Levels, func(level []report.Field) bool { return slices.Contains(level, key) }))
	column := func(title string, cell func(*report.Row) string) csvColumn {
		return csvColumn{title, func(l *csvLine) string {
			if depth >= len(l.path) {
				return ""
			}
			return cell(l.path[depth])
		}}
	}
	if key == report.CPU { // -1 is a number, not a formula
		return []csvColumn{column(key.String(), func(row *report.Row) string { return row.Text(key) })}
	}
	columns := []csvColumn{column(key.String(), func(row *report.Row) string { return csvText(row.Text(key)) })}
	if key == report.Symbol {
		columns = append(columns,
			column("level", func(row *report.Row) string { return string(rune(row.Symbol.Level)) }),
			column("inlined", func(row *report.Row) string { return strconv.FormatBool(row.Symbol.Inlined) }))
	}
	return columns
}

// csvText puts an apostrophe before a name that a spreadsheet would run as a
// formula, and before one that starts with an apostrophe, so that it can be undone.
func csvText(name string) string {
	name = printable.String(name)
	if rest := strings.TrimLeft(name, " "); rest != "" && strings.IndexByte("=+-@'", rest[0]) >= 0 {
		return "'" + name
	}
	return name
}
