package reportcmd

import (
	"slices"

	"github.com/perfrep/perfrep/internal/command/flags"
	"github.com/perfrep/perfrep/report"
)

// columnOptions holds the options that together decide a report's columns and order.
type columnOptions struct {
	sort, fields            flags.FieldList
	samples, period, nested bool
	latency, utilization    bool
	widths                  []int
}

func (c *columnOptions) isDefault() bool { return len(c.sort.Levels)+len(c.fields.Levels) == 0 }

// apply follows perf. --fields alone decides the columns, the keys and the
// order. Without it, the shares come first, in the order too unless --sort
// gives one a place. Without children, that column is dropped wherever it is named.
func (c *columnOptions) apply(opts *report.Options, text *report.TextOptions, children bool) {
	levels := c.sort.Levels
	if c.sort.Adds || len(levels) == 0 && !c.fields.Replaces() {
		levels = append([][]report.Field{{report.Comm}, {report.DSO}, {report.Symbol}}, levels...)
	}
	available := func(lists ...[]report.Field) []report.Field {
		return slices.DeleteFunc(slices.Concat(lists...), func(f report.Field) bool {
			return !children && (f == report.Children || f == report.LatencyChildren)
		})
	}
	if opts.Parent != nil {
		levels = append(slices.Clip(levels), fieldsNamed("parent"))
	}
	opts.Sort = available(levels...)
	opts.Graph.OmitTop = len(c.fields.Levels) == 0 && len(opts.Sort) > 0 && opts.Sort[0] == report.Symbol

	var columns []report.Field
	if !c.fields.Replaces() {
		shares := available(c.shares(opts.Sort))
		columns = slices.Clone(shares)
		if c.utilization {
			columns = append(columns, fieldsNamed("overhead_sys", "overhead_us")...)
		}
		if c.samples {
			columns = append(columns, report.Samples)
		}
		if c.period {
			columns = append(columns, report.Period)
		}
		if !slices.ContainsFunc(shares, func(f report.Field) bool { return slices.Contains(opts.Sort, f) }) {
			opts.Sort = append(shares, opts.Sort...)
		}
	}
	text.Widths = make(map[report.Field]int)
	for _, f := range available(columns, c.fields.Flat(), opts.Sort) {
		if slices.Contains(opts.Columns, f) {
			continue
		}
		if i := len(opts.Columns); i < len(c.widths) {
			text.Widths[f] = c.widths[i]
		}
		opts.Columns = append(opts.Columns, f)
	}
	if c.nested {
		for _, level := range slices.Concat(levels, c.fields.Levels) {
			opts.Levels = append(opts.Levels, available(level))
		}
	}
}

// shares returns the columns that come first. As in perf, a latency or a CPU mode's share that only --sort names replaces the others.
func (c *columnOptions) shares(sort []report.Field) []report.Field {
	if c.latency {
		return []report.Field{report.LatencyChildren, report.Children, report.Latency, report.Overhead}
	}
	if i := slices.IndexFunc(sort, func(f report.Field) bool { return isLatency(f) || slices.Contains(modeShares(), f) }); i >= 0 {
		return sort[i : i+1]
	}
	return []report.Field{report.Children, report.Overhead}
}

func isLatency(f report.Field) bool { return f == report.Latency || f == report.LatencyChildren }

func fieldsNamed(names ...string) []report.Field {
	fields := make([]report.Field, len(names))
	for i, name := range names {
		fields[i], _ = report.FieldNamed(name)
	}
	return fields
}

// names reports whether --sort or --fields has any of some fields.
func (c *columnOptions) names(fields ...report.Field) bool {
	return slices.ContainsFunc(slices.Concat(c.sort.Flat(), c.fields.Flat()), func(f report.Field) bool { return slices.Contains(fields, f) })
}
