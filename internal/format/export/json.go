// Package export writes reports in the formats that other programs read.
// docs/formats.md describes them.
package export

import (
	"encoding/json"
	"fmt"
	"io"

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

// A Document is a whole JSON report.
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
type Row struct {
	Depth      int32    `json:"depth,omitempty"`
	Comm       *string  `json:"comm,omitempty"`
	Thread     *Task    `json:"pid,omitempty"`
	Process    *Task    `json:"tgid,omitempty"`
	DSO        *string  `json:"dso,omitempty"`
	Symbol     *string  `json:"symbol,omitempty"`
	Address    string   `json:"address,omitempty"`
	Level      string   `json:"level,omitempty"`
	Inlined    bool     `json:"inlined,omitempty"`
	CPU        *int32   `json:"cpu,omitempty"`
	SourceLine *string  `json:"srcline,omitempty"`
	SourceFile *string  `json:"srcfile,omitempty"`
	Weights    []Weight `json:"weights"`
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
}

// JSON writes the report of the recording that h describes.
func JSON(w io.Writer, h *perfdata.Header, r *report.Report) error {
	doc := Document{Format: JSONFormat, Version: JSONVersion, Recording: newRecording(h, r)}
	for i := range r.Tables {
		doc.Tables = append(doc.Tables, newTable(r, &r.Tables[i]))
	}
	out := json.NewEncoder(w)
	out.SetEscapeHTML(false) // C++ and Rust names are full of < and &
	out.SetIndent("", "  ")
	return out.Encode(doc)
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

func newTable(r *report.Report, t *report.Table) Table {
	table := Table{
		Title:   printable.String(t.Title),
		Events:  each(t.Events, printable.String),
		Totals:  each(t.Totals, newWeight),
		Columns: fieldNames(r.Columns),
		Levels:  each(r.Levels, fieldNames),
		Pinned:  make(map[string]string),
	}
	for _, pin := range r.Pinned {
		table.Pinned[pin.Key.String()] = printable.String(pin.Value)
	}
	table.Rows = each(t.Rows, func(row report.Row) Row { return newRow(&row, fieldsOf(r, &row)) })
	return table
}

func newRow(from *report.Row, fields []report.Field) Row {
	row := Row{Depth: from.Depth, Weights: each(from.Weights, newWeight)}
	for _, f := range fields {
		switch f {
		case report.Comm:
			row.Comm = newName(from.Comm)
		case report.Thread:
			row.Thread = newTask(from.Thread)
		case report.Process:
			row.Process = newTask(from.Process)
		case report.DSO:
			row.DSO = newName(from.DSO)
		case report.Symbol:
			row.setLocation(from.Symbol)
		case report.CPU:
			row.CPU = new(from.CPU)
		case report.SourceLine:
			row.SourceLine = newName(from.Source.Line)
		case report.SourceFile:
			row.SourceFile = newName(from.Source.File)
		}
	}
	return row
}

func (r *Row) setLocation(loc *report.Location) {
	r.Symbol, r.Level, r.Inlined = newName(loc.Name), string(rune(loc.Level)), loc.Inlined
	if loc.Name == "" || loc.Offset != 0 {
		r.Address = fmt.Sprintf("%#x", uint64(loc.Offset))
	}
}

// newName escapes as the text report does. encoding/json would turn all
// invalid bytes into one character, and so make different names equal.
func newName(name string) *string { return new(printable.String(name)) }

func newTask(t *report.Task) *Task { return &Task{t.ID, printable.String(t.Name)} }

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
