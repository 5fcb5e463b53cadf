// Package report turns a profile into tables of rows, with the numbers of
// perf report, and writes them in its layout.
//
// Read the profile with [Options.ProfileOptions], pass it to [Build], and then
// walk the tables or call [Report.WriteText]. For whole stacks in place of rows,
// use [Options.StackProfileOptions] and [BuildStacks].
package report

import (
	"errors"
	"fmt"
	"slices"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/number/capped"
	"github.com/perfrep/perfrep/profile"
)

// ErrNoSamples means that there is nothing to report, even before any [Filter].
var ErrNoSamples = errors.New("no samples")

// A Report is a table for each event, or group of events, that has samples.
type Report struct {
	// Columns lists the fields that the rows have.
	Columns []Field
	// Levels lists a hierarchy's keys by [Row.Depth]. It is nil in a flat report.
	Levels [][]Field
	// Pinned lists the keys that the filter allows just one value. As in perf,
	// they leave Columns, unless no key would remain or there are Levels.
	Pinned []Pin

	// Tables is never empty.
	Tables []Table
	// LostSamples is the sum of [profile.Stats.LostSamples].
	LostSamples uint64
	// Unnamed lists the files whose samples are shown without a symbol, the largest share first.
	Unnamed []UnnamedFile

	options Options
	stats   *profile.Stats
}

// A Pin is a key that has the same value in every row.
type Pin struct {
	Key   Field
	Value string
}

// A Table is the rows of one event, or of a group side by side.
type Table struct {
	Title  string   // the name of the event or group, as perf has it
	Events []string // the names of its events that have samples
	Totals []Weight // by event: what shares are taken of
	Rows   []Row

	latencyTotals []Weight // like Totals; nil without latency

	leadsGroup bool // its first event leads a group, even one that isn't shown as such
	// lazyRows stands for Rows under [Options.TextOnly], and belowLimit for the rows that
	// MinPercent leaves out, which still set the columns' widths.
	lazyRows, belowLimit []rowRef
	lastComms            int // the length of the longest name that a shown thread ended with

	graphs *tableGraphs // nil without call graphs
}

// A Row is the samples that agree in all keys. Keys that the report, or the
// row's level of it, doesn't have are zero. [Row.Text] gives those that have no field.
type Row struct {
	Comm    string
	Thread  *Task
	Process *Task
	DSO     string
	Symbol  *Location
	Source  *Source
	CPU     int32 // -1 when it wasn't recorded

	// Depth is the row's level in a hierarchy, where rows follow their parent.
	Depth int32
	// Weights has an element for each of the table's events.
	Weights []Weight

	derived []Weight // see [derivedWeights]; nil without such figures

	run *rowRef // only under a key that needs all its samples

	// These are of one of its samples.
	names  *nameTable
	origin int32
	frame  profile.FrameID
}

// Text returns the value of one of the row's keys, not escaped. It is empty for any other field.
func (r *Row) Text(key Field) string {
	if r.names == nil || int(r.Depth) >= len(r.names.keysByDepth) || !slices.Contains(r.names.keysByDepth[r.Depth], key) {
		return ""
	}
	return fieldInfos[key].text(r)
}

func (r *Row) namedOrigin() *namedOrigin { return &r.names.origins[r.origin] }
func (r *Row) namedFrame() *namedFrame   { return &r.names.frames[r.frame] }

// A Weight is an amount of one event.
type Weight struct {
	Samples, Period uint64
	// Children is the period of the samples that have the row on their stack,
	// its own included. It is set in the rows of a report with [Children].
	Children uint64
}

// Percent returns w's share of total, by period: for a row, its [Overhead].
func (w Weight) Percent(total Weight) float64 {
	if total.Period == 0 {
		return 0
	}
	return 100 * float64(w.Period) / float64(total.Period)
}

// ChildrenPercent returns a row's [Children], as a share of total.
func (w Weight) ChildrenPercent(total Weight) float64 { return w.share(Children, total) }

func (w *Weight) add(other Weight) {
	w.Samples += other.Samples
	w.Period += other.Period
	w.Children += other.Children
}

// amount returns the number behind a figure.
func (w Weight) amount(figure Field) uint64 {
	switch figure {
	case Samples:
		return w.Samples
	case Children, LatencyChildren:
		return w.Children
	default:
		return w.Period
	}
}

// share returns the percentage that a figure shows.
func (w Weight) share(figure Field, total Weight) float64 {
	return Weight{Period: w.amount(figure)}.Percent(total)
}

// A Source is a row's place in the source code. Only a part that is one of the
// row's keys holds for all its samples.
type Source struct {
	File string // empty when unknown
	// Line is "file:line", or when that is unknown "function+offset" or "dso[address]".
	Line string
}

// A Task is a thread or a process, with the name that it ended with.
type Task struct {
	ID   int32 // 0 under [Options.Stable]
	Name string
}

// A Location is a function, or an address that has no name.
type Location struct {
	Name string // as shown; empty when unknown
	// Offset is as in [profile.Frame]. A function has it only under [Options.Verbose].
	Offset dso.Offset
	// Level is perf's mark for the privilege level: '.' for user code, 'k' for
	// the kernel, 'u' and 'g' for those of a guest, and otherwise 'H'.
	Level byte
	// Inlined marks a function whose code is part of its caller's.
	Inlined bool

	source byte // under Verbose, perf's mark for where names come from
	plain  bool // Name is known to need no escapes, which spares each row the test
}

// String returns the name, or else the offset as perf shows it.
func (loc *Location) String() string {
	if loc.Name == "" {
		return fmt.Sprintf("%#016x", uint64(loc.Offset))
	}
	return loc.Name
}

// Build makes the report of p, which must tell apart all that
// [Options.ProfileOptions] asks. The result doesn't depend on the order of p's
// slices. A filter that names nothing in p is an error that lists near names.
func Build(p *profile.Profile, opts Options) (*Report, error) {
	opts = opts.withImplied()
	r := &Report{Columns: opts.columns(), Levels: opts.levels(), options: opts, stats: new(p.Stats)}
	for _, lost := range p.Stats.LostSamples {
		r.LostSamples = capped.Add(r.LostSamples, lost)
	}
	if f := slices.Max(append(opts.givenFields(), Overhead)); !f.isValid() {
		return nil, fmt.Errorf("no field has the number %d", uint8(f))
	}
	if len(p.Samples) == 0 {
		return nil, ErrNoSamples
	}
	if err := checkTotals(p); err != nil {
		return nil, err
	}
	rows, err := newRowMaker(opts.withDerivedLabels(p), r)
	if err != nil {
		return nil, err
	}
	events := rows.splitByEvent()
	r.Unnamed = rows.unnamedFiles(events)
	for _, group := range groupEvents(p.Header, opts.Grouping) {
		if table, ok := rows.table(group, events); ok {
			r.Tables = append(r.Tables, table)
		}
	}
	if len(r.Tables) == 0 {
		return nil, ErrNoSamples
	}
	return r, nil
}

// keysByDepth returns the keys of each level. A flat report has one.
func (r *Report) keysByDepth() [][]Field {
	if r.Levels != nil {
		return r.Levels
	}
	return [][]Field{only(r.Columns, Field.IsKey)}
}

// pin moves the keys that have one value from Columns to Pinned.
func (r *Report) pin(values map[Field]string) {
	var rest []Field
	for _, f := range r.Columns {
		if value, ok := values[f]; ok {
			r.Pinned = append(r.Pinned, Pin{f, value})
		} else {
			rest = append(rest, f)
		}
	}
	if r.Levels == nil && slices.ContainsFunc(rest, Field.IsKey) {
		r.Columns = rest
	}
}
