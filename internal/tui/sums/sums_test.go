package sums

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func read(name string, needs profile.Options) *profile.Profile {
	needs.Search = dso.Search{SymFS: testenv.Fixture("bin"), Flat: true}
	return must(profile.ReadFile(testenv.Fixture(name), needs))
}

func prepare(name string, opts report.Options) *Profile {
	needs := opts.StackProfileOptions()
	needs.ByThread, needs.ByAddress = true, true
	return must(New(read(name, needs), opts))
}

func withKeys(keys ...report.Field) []report.Field {
	return append([]report.Field{report.Children, report.Overhead}, keys...)
}

// eachSelection calls check with selections, and the options that ask the report for the same.
func eachSelection(t *testing.T, check func(t *testing.T, name string, p *Profile, s Selection, opts report.Options)) {
	t.Helper()
	usual := withKeys(report.Comm, report.DSO, report.Symbol)
	for i, base := range []report.Options{
		{Columns: usual, Inline: true},
		{Columns: withKeys(report.Symbol), MinPercent: 1},
		{Columns: withKeys(report.Thread, report.DSO)},
		{Columns: withKeys(report.Comm), Filter: report.Filter{Symbols: []string{"step", "main"}}},
		{Columns: withKeys(report.SourceLine), Inline: true},
		{Columns: usual, DropUnresolved: true, IgnoreCallees: regexp.MustCompile("^main$")},
	} {
		const name = "callchains.data"
		p := prepare(name, base)
		top := p.Table(Selection{}).Rows[0]
		origin, frame := p.Table(Selection{}).Busiest(&top, report.Thread), p.index.Samples[p.Table(Selection{}).samplesOf(&top)[0]].Frame
		keys := p.index.Row(origin, frame)
		for bits := range 20 {
			s, opts := Selection{Children: bits&1 != 0, Relative: bits&2 != 0}, base
			if opts.Relative = s.Relative; !s.Children {
				opts.Columns = opts.Columns[1:]
			}
			switch bits / 4 {
			case 1:
				s.File, opts.Filter.DSOs = p.ZoomTo(report.DSO, origin, frame), []string{keys.DSO}
			case 2:
				s.Comm, opts.Filter.Comms = p.ZoomTo(report.Comm, origin, frame), []string{keys.Comm}
			case 3:
				s.Thread, opts.Filter.TIDs = p.ZoomTo(report.Thread, origin, frame), []int32{keys.Thread.ID}
			case 4:
				s.Text, opts.Filter.SymbolPart = "a", "a"
			}
			t.Run(fmt.Sprint(i, "/", bits), func(t *testing.T) { check(t, name, p, s, opts) })
		}
	}
}

func TestRowsAreTheReports(t *testing.T) {
	eachSelection(t, func(t *testing.T, name string, p *Profile, s Selection, opts report.Options) {
		built := must(report.Build(read(name, opts.ProfileOptions()), opts))
		describe := func(keys *report.Row, w, total report.Weight) string {
			if !s.Children {
				w.Children = 0
			}
			words := []string{fmt.Sprint(w, total.Samples, total.Period)}
			for _, key := range built.Columns {
				words = append(words, keys.Text(key))
			}
			return strings.Join(words, " ")
		}
		var got, want []string
		for _, row := range built.Tables[0].Rows {
			want = append(want, describe(&row, row.Weights[0], built.Tables[0].Totals[0]))
		}
		for _, row := range p.Table(s).Rows {
			got = append(got, describe(new(p.Keys(&row)), row.Weight, p.Table(s).Total))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	})
}

// paths adds the period of each path from a branch on.
func paths(p *Profile, b *Branch, path string, periods map[string]uint64) map[string]uint64 {
	for _, next := range b.Branches() {
		longer := path + ";" + p.Describe(next.Frame).Symbol.String()
		periods[longer] += next.Period
		paths(p, next, longer, periods)
	}
	return periods
}

func addPaths(periods map[string]uint64, names []string, period uint64) {
	for i := range names {
		periods[";"+strings.Join(names[:i+1], ";")] += period
	}
}

func namesOf(stacks *report.Stacks, s *report.Stack) (names []string) {
	for _, f := range s.Frames {
		names = append(names, stacks.Frames[f].String())
	}
	return names
}

func TestFlameIsTheStacks(t *testing.T) {
	eachSelection(t, func(t *testing.T, _ string, p *Profile, s Selection, opts report.Options) {
		stacks := must(report.BuildStacks(p.Profile, opts))
		for _, inverted := range []bool{false, true} {
			want := map[string]uint64{}
			for _, stack := range stacks.Samples {
				names := namesOf(stacks, &stack)
				if inverted {
					slices.Reverse(names)
				}
				addPaths(want, names, stack.Period)
			}
			root, total := p.Flame(s, inverted)
			if diff := cmp.Diff(want, paths(p, root, "", map[string]uint64{})); diff != "" || total.Period != stacks.Events[0].Total.Period {
				t.Error(total, diff)
			}
		}
	})
}

func TestGraphsAreTheStacks(t *testing.T) {
	opts := report.Options{Columns: withKeys(report.Symbol)}
	p := prepare("callchains.data", opts)
	stacks, table := must(report.BuildStacks(p.Profile, opts)), p.Table(Selection{Children: true})
	for _, row := range table.Rows {
		for _, callers := range []bool{false, true} {
			want := map[string]uint64{}
			for _, stack := range stacks.Samples {
				names := namesOf(stacks, &stack)
				if callers {
					slices.Reverse(names)
				}
				if i := slices.Index(names, p.Keys(&row).Symbol.String()); i >= 0 {
					addPaths(want, names[i+1:], stack.Period)
				}
			}
			if diff := cmp.Diff(want, paths(p, table.Graph(&row, callers), "", map[string]uint64{})); diff != "" {
				t.Error(p.Keys(&row).Symbol, callers, diff)
			}
		}
	}
}
