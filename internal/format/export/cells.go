package export

import (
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

func countText(n uint64) string { return strconv.FormatUint(n, 10) }

func percentText(period uint64, total report.Weight, decimals int) string {
	return strconv.FormatFloat(report.Weight{Period: period}.Percent(total), 'f', decimals, 64)
}
