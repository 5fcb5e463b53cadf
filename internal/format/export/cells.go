package export

import (
	"strconv"

	"github.com/perfrep/perfrep/report"
)

// keyText returns one of a row's keys, not yet escaped.
func keyText(row *report.Row, key report.Field) string {
	switch key {
	case report.Comm:
		return row.Comm
	case report.Thread:
		return taskText(row.Thread)
	case report.Process:
		return taskText(row.Process)
	case report.DSO:
		return row.DSO
	case report.Symbol:
		return row.Symbol.String()
	case report.SourceLine:
		return row.Source.Line
	case report.SourceFile:
		return row.Source.File
	default:
		return strconv.Itoa(int(row.CPU))
	}
}

func taskText(t *report.Task) string { return strconv.Itoa(int(t.ID)) + ":" + t.Name }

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
