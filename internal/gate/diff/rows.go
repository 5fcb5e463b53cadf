package diff

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/number/capped"
	"github.com/perfrep/perfrep/internal/number/intern"
	"github.com/perfrep/perfrep/internal/waits"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// A query says how to sum samples into rows. If only keys is set, all samples count.
type query struct {
	keys           []report.Field
	filter         report.Filter
	dropUnresolved bool
	children       bool
	// withCallees counts each sample for its innermost function in the files that --dsos names.
	withCallees bool
}

// query returns what the options ask for, by some keys.
func (o Options) query(keys []report.Field) query {
	return query{keys: keys, filter: o.Report.Filter, dropUnresolved: o.Report.DropUnresolved, children: o.Children}
}

func (q query) isFiltered() bool {
	f := q.filter
	return len(f.DSOs)+len(f.Comms)+len(f.Symbols)+len(f.SymbolPart)+len(f.PIDs)+len(f.TIDs) > 0 || q.dropUnresolved
}

func (o Options) isFiltered() bool { return o.query(nil).isFiltered() }

func (o Options) reportOptions(q query) report.Options {
	opts := o.Report
	opts.Stable, opts.Grouping, opts.MinPercent = true, report.GroupNone, 0
	opts.Filter, opts.DropUnresolved = q.filter, q.dropUnresolved
	opts.Sort, opts.Columns = nil, []report.Field{report.Overhead}
	if q.children {
		opts.Columns = append(opts.Columns, report.Children)
	}
	opts.Levels = [][]report.Field{q.keys} // unlike columns, these keep a key that the filter pins
	opts.Inline = opts.Inline && q.children
	return opts
}

// ProfileOptions returns what a recording must be read with. Files that a
// filter hides are named too: their rows tell how fast the machine was.
func (o Options) ProfileOptions() profile.Options {
	q := o.query(o.Keys)
	if len(q.keys) == 0 || len(o.Budgets) > 0 {
		q.keys = slices.Concat(q.keys, defaultKeys)
	}
	q.filter.DSOs = nil
	opts := o.reportOptions(q).StackProfileOptions()
	if o.Event == waits.WallEvent && !slices.ContainsFunc(opts.Labels, isState) {
		opts.Labels = append(opts.Labels, stateLabel)
	}
	return opts
}

// inFilter reports whether --dsos names a file.
func (o Options) inFilter() func(*dso.File) bool {
	return report.Options{Stable: true, Filter: report.Filter{DSOs: o.Report.Filter.DSOs}}.ProfileOptions().Named
}

// rows is the weights of a run's rows, by key.
type rows map[string]report.Weight

// keySeparator joins the names that make a row's key. No symbol table can hold it.
const keySeparator = "\x00"

func splitKey(key string, names int) []string { return strings.SplitN(key, keySeparator, names) }

// joinKey returns a row's key, given its name for each field.
func joinKey(keys []report.Field, name func(report.Field) string) string {
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = name(key)
	}
	return strings.Join(names, keySeparator)
}

// rows returns each run's rows of an event. A filter has to match in only one
// run, since what it names may be new, or gone.
func (c *comparison) rows(e event, q query) ([]rows, error) {
	samples := make([][]sample, len(c.runs))
	for i, r := range c.runs {
		if samples[i] = r.samples; q.children && r.inclusive != nil {
			samples[i] = r.inclusive
		}
		samples[i] = e.in(i).only(samples[i])
	}
	all, err := c.sumRows(samples, q)
	for i := 0; i < len(all) && q.children; i++ { // a report has only the period of Children
		whole := e.in(i).whole(c.runs[i])
		for key, w := range all[i] {
			period := min(w.Children, whole.Period) // see excludeOverlapping
			all[i][key] = report.Weight{Samples: capped.FromFloat(float64(period)*float64(whole.Samples)/float64(whole.Period) + 0.5), Period: period}
		}
	}
	return all, err
}

// sumRows returns the rows of each set of samples. It fails only if the filters match in none.
func (c *comparison) sumRows(sets [][]sample, q query) (all []rows, err error) {
	const batch = 100 // a report takes much more memory than its rows do
	var keys intern.Table[string]
	matched := false
	for some := range slices.Chunk(sets, batch) {
		summed, failure := c.sumBatch(some, q, &keys)
		all, matched, err = append(all, summed...), matched || failure == nil, cmp.Or(err, failure)
	}
	if matched {
		return all, nil
	}
	return all, err
}

func (c *comparison) sumBatch(sets [][]sample, q query, keys *intern.Table[string]) ([]rows, error) {
	all := make([]rows, len(sets))
	built, err := report.Build(c.profile(sets, q, q.children), c.reportOptions(q))
	switch {
	case errors.Is(err, report.ErrNoSamples) && q.dropUnresolved:
		return all, fmt.Errorf("%w have a symbol, which --hide-unresolved asks for", err)
	case err != nil:
		return all, err
	}
	for _, t := range built.Tables {
		set := make(rows, len(t.Rows))
		for i := range t.Rows {
			key, w := keys.Values[keys.Number(joinKey(q.keys, t.Rows[i].Text))], t.Rows[i].Weights[0]
			add(&w, set[key])
			if w.Children = capped.Add(w.Children, set[key].Children); max(w.Period, w.Children) > 0 {
				set[key] = w
			}
		}
		all[setNumber(t.Events[0])] = set
	}
	return all, nil
}

// profile returns a profile with an event for each set of samples, so that one
// report names and filters the frames of all runs.
func (c *comparison) profile(sets [][]sample, q query, withStacks bool) *profile.Profile {
	p := &profile.Profile{Header: &perfdata.Header{}, Frames: c.frames.Values, Files: c.shared, Comms: c.comms.Values}
	p.Labels, p.LabelSets = c.labelSetsByName()
	opts, size := c.reportOptions(q), 0
	var stacks [][]profile.FrameID
	if withStacks || q.withCallees {
		stacks = c.unpack(opts.Inline)
	}
	var inFilter []bool // by frame
	if q.withCallees {
		inFilter = framesIn(p.Frames, c.inFilter())
	}
	for _, set := range sets {
		size += len(set)
	}
	p.Samples = make([]profile.Sample, 0, size)
	for i, set := range sets {
		p.Header.Events = append(p.Header.Events, &perfdata.Event{Name: strconv.Itoa(i)})
		for _, s := range set {
			sample := profile.Sample{Event: i, Thread: &c.threads.Values[s.thread], CPU: s.cpu, Labels: s.labels, Frame: profile.FrameID(s.frame), Count: s.count, Period: s.period}
			if withStacks {
				sample.Stack = stacks[s.stack]
			} else if q.withCallees && !inFilter[s.frame] {
				if at := slices.IndexFunc(stacks[s.stack], func(f profile.FrameID) bool { return inFilter[f] }); at >= 0 {
					sample.Frame = stacks[s.stack][at]
				}
			}
			if isSavedRow := q.children && p.Frames[s.frame].Inlined; !isSavedRow || opts.Inline {
				p.Samples = append(p.Samples, sample)
			}
		}
	}
	return p
}

// setNumber reads the name that profile gave an event.
func setNumber(event string) int {
	n, _ := strconv.Atoi(event)
	return n
}

// framesIn marks the frames whose file passes a test.
func framesIn(frames []profile.Frame, passes func(*dso.File) bool) []bool {
	marks, known := make([]bool, len(frames)), map[*dso.File]bool{}
	for i, f := range frames {
		if _, ok := known[f.File]; !ok {
			known[f.File] = passes(f.File)
		}
		marks[i] = known[f.File]
	}
	return marks
}

// totals returns each run's weight of the samples that pass a query's filters, each counted once.
func (c *comparison) totals(e event, q query) []report.Weight {
	q.keys = []report.Field{report.Comm} // a stack has many functions but one command, so these rows don't overlap
	hasOnlyRows := func(r *run) bool { return q.children && r.inclusive != nil }
	byComm, _ := c.rows(e, q) // the filters are known to match
	totals := make([]report.Weight, len(c.runs))
	for i, set := range byComm {
		for _, w := range set {
			add(&totals[i], w)
		}
	}
	if !slices.ContainsFunc(c.runs, hasOnlyRows) {
		return totals
	}
	// A saved report has no stacks, and its inclusive rows overlap. Its largest row is a lower bound of its total.
	q.keys = defaultKeys
	byFunction, _ := c.rows(e, q)
	for i, r := range c.runs {
		if hasOnlyRows(r) {
			totals[i] = report.Weight{}
			for _, w := range byFunction[i] {
				totals[i] = report.Weight{Samples: max(totals[i].Samples, w.Samples), Period: max(totals[i].Period, w.Period)}
			}
		}
	}
	return totals
}
