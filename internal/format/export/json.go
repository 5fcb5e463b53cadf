// Package export writes reports in the formats that other programs read.
// docs/formats.md describes them.
package export

import (
	"fmt"
	"io"
	"slices"

	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/report"
)

// JSON writes the report of the recording that h describes.
func JSON(w io.Writer, h *perfdata.Header, r *report.Report) error {
	out := newJSONWriter(w)
	out.open("", '{')
	out.member("format", JSONFormat)
	out.member("version", JSONVersion)
	out.member("recording", newRecording(h, r))
	out.open("tables", '[')
	for i := range r.Tables {
		writeTable(out, r, &r.Tables[i])
	}
	out.close(']')
	out.close('}')
	return out.finish()
}

func newRecording(h *perfdata.Header, r *report.Report) Recording {
	return Recording{
		Hostname:    printable.String(h.Hostname),
		OSRelease:   printable.String(h.OSRelease),
		PerfVersion: printable.String(h.PerfVersion),
		Arch:        printable.String(h.Arch),
		CPU:         printable.String(h.CPUDesc),
		CPUsOnline:  h.CPUsOnline,
		MemoryKB:    h.MemoryKB,
		Command:     each(h.Cmdline, printable.String),
		Duration:    h.LastSample - min(h.FirstSample, h.LastSample),
		LostSamples: r.LostSamples,
	}
}

func writeTable(out *jsonWriter, r *report.Report, t *report.Table) {
	out.open("", '{')
	out.member("title", printable.String(t.Title))
	out.member("events", each(t.Events, printable.String))
	out.member("totals", each(t.Totals, newWeight))
	out.member("columns", fieldNames(r.Columns))
	if len(r.Levels) > 0 {
		out.member("levels", each(r.Levels, fieldNames))
	}
	if len(r.Pinned) > 0 {
		pinned := map[string]string{}
		for _, pin := range r.Pinned {
			pinned[pin.Key.String()] = printable.String(pin.Value)
		}
		out.member("pinned", pinned)
	}
	out.open("rows", '[')
	figures := append([]report.Field{report.Latency, report.LatencyChildren}, r.Columns...) // either latency brings the other
	for i := range t.Rows {
		writeRow(out, t, &t.Rows[i], fieldsOf(r, &t.Rows[i]), figures)
	}
	out.close(']')
	out.close('}')
}

func writeRow(out *jsonWriter, t *report.Table, row *report.Row, fields, figures []report.Field) {
	out.open("", '{')
	if row.Depth > 0 {
		out.member("depth", row.Depth)
	}
	for key := range report.Fields() {
		if key.IsKey() && slices.Contains(fields, key) {
			writeKey(out, row, key)
		}
	}
	weights := each(row.Weights, newWeight)
	for event := range weights {
		for _, f := range figures {
			if member := weights[event].percentage(f); member != nil {
				*member = t.Percent(row, f, event)
			}
		}
	}
	out.member("weights", weights)
	out.close('}')
}

// writeKey escapes names as the text report does. encoding/json would turn all
// invalid bytes into one character, and so make different names equal.
func writeKey(out *jsonWriter, row *report.Row, key report.Field) {
	switch key {
	case report.Thread:
		out.member(key.String(), Task{row.Thread.ID, printable.String(row.Thread.Name)})
	case report.Process:
		out.member(key.String(), Task{row.Process.ID, printable.String(row.Process.Name)})
	case report.CPU:
		out.member(key.String(), row.CPU)
	case report.Symbol:
		loc := row.Symbol
		out.member(key.String(), printable.String(loc.Name))
		if loc.Name == "" || loc.Offset != 0 {
			out.member("address", fmt.Sprintf("%#x", uint64(loc.Offset)))
		}
		out.member("level", string(rune(loc.Level)))
		if loc.Inlined {
			out.member("inlined", true)
		}
	default:
		out.member(key.String(), printable.String(row.Text(key)))
	}
}

func newWeight(w report.Weight) Weight {
	return Weight{Samples: w.Samples, Period: w.Period, Children: w.Children}
}

func fieldNames(fields []report.Field) []string { return each(fields, report.Field.String) }
