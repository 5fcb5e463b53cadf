package export

import (
	"slices"
	"strconv"

	"github.com/perfrep/perfrep/report"
)

// fieldsOf returns the fields that a row has: in a hierarchy, only its level's keys.
func fieldsOf(r *report.Report, row *report.Row) []report.Field {
	if r.Levels != nil {
		return r.Levels[row.Depth]
	}
	return r.Columns
}

// hasChildren reports whether the rows' weights have Children.
func hasChildren(r *report.Report) bool {
	return slices.Contains(r.Columns, report.Children) || slices.Contains(r.Columns, report.LatencyChildren)
}

// isDerived reports whether f is a share that doesn't follow from a row's weights, such as latency.
func isDerived(f report.Field) bool { return !f.IsKey() && f > report.Children }

func countText(n uint64) string { return strconv.FormatUint(n, 10) }

func percentText(period uint64, total report.Weight, decimals int) string {
	return decimalText(report.Weight{Period: period}.Percent(total), decimals)
}

func decimalText(n float64, decimals int) string { return strconv.FormatFloat(n, 'f', decimals, 64) }

// each converts a list. The result is never nil, which JSON would show as null.
func each[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}
