package export

import (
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
