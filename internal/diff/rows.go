package diff

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/capped"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// A run is a Run with what has been worked out about it.
type run struct {
	Run
	sums []report.Weight // of its samples, by event

	all, shown view            // before and after the filters
	total      []report.Weight // of what is shown, by event
}

// newRuns tells each profile of the files and commands of all the others. A
// filter is then an error only if it names nothing in any run.
func newRuns(given []Run) []*run {
	var files []*dso.File
	var comms []string
	type fileName struct{ name, path string }
	seen := map[fileName]bool{}
	for _, r := range given {
		comms = append(comms, r.Profile.Comms...)
		for _, f := range r.Profile.Files {
			if name := (fileName{f.Name, f.Path}); !seen[name] {
				seen[name], files = true, append(files, f)
			}
		}
	}
	slices.Sort(comms)
	comms = slices.Compact(comms)
	widen := func(p *profile.Profile) *profile.Profile {
		if p == nil {
			return nil
		}
		wide := *p
		wide.Files, wide.Comms = files, comms
		return &wide
	}
	runs := make([]*run, len(given))
	for i, r := range given {
		r.Profile, r.Inclusive = widen(r.Profile), widen(r.Inclusive)
		runs[i] = &run{Run: r, sums: make([]report.Weight, len(r.Profile.Header.Events))}
		for _, s := range r.Profile.Samples {
			add(&runs[i].sums[s.Event], report.Weight{Samples: s.Count, Period: s.Period})
		}
	}
	return runs
}

func add(sum *report.Weight, w report.Weight) {
	sum.Samples, sum.Period = capped.Add(sum.Samples, w.Samples), capped.Add(sum.Period, w.Period)
}

// A view is a run's rows, by event and then by key.
type view []map[string]report.Weight

// of sums a counter's rows.
func (v view) of(c counter) map[string]report.Weight {
	rows := map[string]report.Weight{}
	for _, event := range c.indexes {
		for key, w := range v[event] {
			add(&w, rows[key])
			rows[key] = w
		}
	}
	return rows
}

// keySeparator joins the names that make a row's key. No symbol table can hold it.
const keySeparator = "\x00"

func splitKey(key string, names int) []string { return strings.SplitN(key, keySeparator, names) }

func rowKey(row *report.Row, keys []report.Field) string {
	names := make([]string, len(keys))
	for i, key := range keys {
		switch key {
		case report.Comm:
			names[i] = row.Comm
		case report.DSO:
			names[i] = row.DSO
		case report.Symbol:
			names[i] = row.Symbol.Name
		case report.SourceFile:
			names[i] = row.Source.File
		case report.SourceLine:
			names[i] = row.Source.Line
		default:
			names[i] = strconv.Itoa(int(row.CPU))
		}
	}
	return strings.Join(names, keySeparator)
}

// view returns the rows that pass a filter. If the filter names nothing in the
// run, the view is empty, and the error says so.
func (c *comparison) view(r *run, keys []report.Field, filter report.Filter, children bool) (view, error) {
	p := r.Profile
	if children && r.Inclusive != nil {
		p, children = r.Inclusive, false
	}
	v := make(view, len(r.sums))
	tables, err := report.Build(numberEvents(p), c.reportOptions(keys, filter, children))
	if err != nil {
		return v, err
	}
	for _, t := range tables.Tables {
		event := eventNumber(t.Events[0])
		rows, sum := make(map[string]report.Weight, len(t.Rows)), r.sums[event]
		for i := range t.Rows {
			key, w := rowKey(&t.Rows[i], keys), t.Rows[i].Weights[0]
			if children { // a report has only the period of Children
				samples := float64(w.Children) * float64(sum.Samples) / float64(max(sum.Period, 1))
				w = report.Weight{Samples: capped.FromFloat(samples + 0.5), Period: w.Children}
			}
			if add(&w, rows[key]); w.Period > 0 {
				rows[key] = w
			}
		}
		v[event] = rows
	}
	return v, nil
}

// numberEvents returns p with its events named by their indexes, since their own names may be alike.
func numberEvents(p *profile.Profile) *profile.Profile {
	numbered, header := *p, *p.Header
	numbered.Header, header.Events = &header, slices.Clone(header.Events)
	for i, e := range header.Events {
		event := *e
		event.Name = strconv.Itoa(i)
		header.Events[i] = &event
	}
	return &numbered
}

// eventNumber reads a name that numberEvents gave.
func eventNumber(name string) int {
	n, _ := strconv.Atoi(name)
	return n
}

// weigh returns, by event, the weight of the samples that pass a filter, each counted once.
func (c *comparison) weigh(r *run, filter report.Filter) []report.Weight {
	// A stack has many functions but one command, so these rows don't overlap.
	saved := c.Children && r.Inclusive != nil
	v, _ := c.view(r, []report.Field{report.Comm}, filter, c.Children && !saved)
	weights := make([]report.Weight, len(v))
	for event, rows := range v {
		for _, w := range rows {
			add(&weights[event], w)
		}
	}
	if saved { // its stacks are gone: the largest row is the least that they can come to
		v, _ = c.view(r, common([]*run{r}, defaultKeys...), filter, true)
		for event, rows := range v {
			for _, w := range rows {
				if w.Period > weights[event].Period {
					weights[event] = w
				}
			}
		}
	}
	return weights
}

func (c *comparison) isFiltered() bool {
	f := c.Report.Filter
	return len(f.DSOs)+len(f.Comms)+len(f.Symbols)+len(f.SymbolPart)+len(f.PIDs)+len(f.TIDs) > 0 || c.Report.DropUnresolved
}

// applyFilters makes each run's views. A filter has to match in only one run:
// what it names may be new, or gone.
func (c *comparison) applyFilters() error {
	unfiltered := *c
	unfiltered.Report.DropUnresolved = false
	var unmatched error
	matched := !c.isFiltered()
	for _, r := range c.runs {
		var err error
		if r.all, err = unfiltered.view(r, c.Keys, report.Filter{}, c.Children); err != nil {
			return fmt.Errorf("%s: %w", r.Name, err)
		}
		if r.shown = r.all; c.isFiltered() {
			r.shown, err = c.view(r, c.Keys, c.Report.Filter, c.Children)
			r.total = c.weigh(r, c.Report.Filter)
			matched, unmatched = matched || err == nil, cmp.Or(unmatched, err)
		}
	}
	switch {
	case matched:
		return nil
	case errors.Is(unmatched, report.ErrNoSamples):
		return fmt.Errorf("%w have a symbol, which --hide-unresolved asks for", unmatched)
	}
	return unmatched
}
