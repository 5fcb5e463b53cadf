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

// People keep JSON reports as baselines, so every version must stay readable.
// A new member needs no new version; a change of meaning does.
const (
	JSONFormat  = "perfrep-report"
	JSONVersion = 1
)

// A Document is a whole JSON report, for reading. [JSON] writes one a row at a time.
type Document struct {
	Format    string    `json:"format"`
	Version   int       `json:"version"`
	Recording Recording `json:"recording"`
	Tables    []Table   `json:"tables"`
}

// Recording is what a recording says about itself. It has nothing that copying the file would change.
type Recording struct {
	Hostname    string   `json:"hostname,omitempty"`
	OSRelease   string   `json:"os_release,omitempty"`
	PerfVersion string   `json:"perf_version,omitempty"`
	Arch        string   `json:"arch,omitempty"`
	CPU         string   `json:"cpu,omitempty"`
	CPUsOnline  int      `json:"cpus_online,omitempty"`
	MemoryKB    uint64   `json:"memory_kb,omitempty"`
	Command     []string `json:"command,omitempty"`
	Duration    uint64   `json:"duration_ns,omitempty"`
	LostSamples uint64   `json:"lost_samples"`
}

// A Table is a [report.Table], with all that it takes to read its rows.
type Table struct {
	Title   string            `json:"title"`
	Events  []string          `json:"events"`
	Totals  []Weight          `json:"totals"`
	Columns []string          `json:"columns"`
	Levels  [][]string        `json:"levels,omitempty"`
	Pinned  map[string]string `json:"pinned,omitempty"`
	Rows    []Row             `json:"rows"`
}

// A Row is a [report.Row]. It has only the keys of its table, or of its level.
// A key that has no field here is a string member too, under its name.
type Row struct {
	Depth        int32    `json:"depth"`
	Comm         *string  `json:"comm"`
	Thread       *Task    `json:"pid"`
	Process      *Task    `json:"tgid"`
	DSO          *string  `json:"dso"`
	Symbol       *string  `json:"symbol"`
	Address      string   `json:"address"`
	Level        string   `json:"level"`
	Inlined      bool     `json:"inlined"`
	CPU          *int32   `json:"cpu"`
	SourceLine   *string  `json:"srcline"`
	SourceFile   *string  `json:"srcfile"`
	SymbolOffset *string  `json:"symoff"`
	Weights      []Weight `json:"weights"`
}

// A Task is a [report.Task].
type Task struct {
	ID   int32  `json:"id"`
	Name string `json:"name"`
}

// A Weight is a [report.Weight].
type Weight struct {
	Samples  uint64 `json:"samples"`
	Period   uint64 `json:"period"`
	Children uint64 `json:"children,omitempty"`

	// These are percentages.
	Latency         float64 `json:"latency,omitempty"`
	LatencyChildren float64 `json:"latency_children,omitempty"`
	Kernel          float64 `json:"overhead_sys,omitempty"`
	User            float64 `json:"overhead_us,omitempty"`
	GuestKernel     float64 `json:"overhead_guest_sys,omitempty"`
	GuestUser       float64 `json:"overhead_guest_us,omitempty"`
}

// percentage returns the member for a figure, or nil if it has none.
func (w *Weight) percentage(figure report.Field) *float64 {
	switch figure.String() {
	case "latency":
		return &w.Latency
	case "latency_children":
		return &w.LatencyChildren
	case "overhead_sys":
		return &w.Kernel
	case "overhead_us":
		return &w.User
	case "overhead_guest_sys":
		return &w.GuestKernel
	case "overhead_guest_us":
		return &w.GuestUser
	}
	return nil
}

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

// each converts a list. The result is never nil, which JSON would show as null.
func each[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}
