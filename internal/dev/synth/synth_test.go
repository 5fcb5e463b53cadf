package synth_test

import (
	"debug/elf"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/dev/synth"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A weight counts the samples that fell in a function, and that had it on their stack.
type weight struct{ self, children uint64 }

type weights map[string]weight

func rowName(pid int32, comm, function string) string {
	return fmt.Sprint(pid, " ", comm, " ", function)
}

func (all weights) add(s synth.Sample) {
	for _, function := range slices.Compact(slices.Sorted(slices.Values(s.Stack))) {
		name := rowName(s.PID, s.Comm, function)
		w := all[name]
		if w.children++; function == s.Stack[0] {
			w.self++
		}
		all[name] = w
	}
}

func reported(t *testing.T, in synth.Input, chains bool) weights {
	t.Helper()
	opts := report.Options{Columns: []report.Field{report.Overhead, report.Thread, report.Comm, report.Symbol}}
	if chains {
		opts.Columns = append(opts.Columns, report.Children)
	}
	needs := opts.ProfileOptions()
	needs.Search.SymFS = in.SymFS
	r, err := perfdata.Open(in.Path)
	must(t, err)
	defer r.Close()
	p, err := profile.Read(r, needs)
	must(t, err)
	must(t, errors.Join(p.Damage...))
	built, err := report.Build(p, opts)
	must(t, err)
	all := weights{}
	for _, row := range built.Tables[0].Rows {
		// A reused PID has a row for each name that it ended with.
		name, w := rowName(row.Thread.ID, row.Comm, row.Symbol.Name), row.Weights[0]
		all[name] = weight{all[name].self + w.Samples, all[name].children + max(w.Children, w.Period)}
	}
	return all
}

func TestAReportHasWhatWasGenerated(t *testing.T) {
	for _, c := range []struct {
		name     string
		workload synth.Workload
		size     int
		chains   bool
	}{
		{"Samples", synth.Samples, 25_000, false},
		{"RoundlessPipe", synth.RoundlessPipe, 25_000, false},
		{"InjectedJIT", synth.InjectedJIT, 1000, false},
		{"AnonymousJIT", synth.AnonymousJIT, 6000, false},
		{"PerfMap", synth.PerfMap, 1000, false},
		{"JITDump", synth.JITDump, 6000, false},
		{"Processes", synth.Processes, 700, false},
		{"ForkChain", synth.ForkChain, 1000, false},
		{"ExecChain", synth.ExecChain, 1000, false},
		{"Cgroups", synth.Cgroups, 1000, false},
		{"Workers", synth.Workers, 100, true},
		{"NamedWorkers", synth.NamedWorkers, 100, true},
		{"DeepStacks", synth.DeepStacks, 100, true},
		{"RecursiveStacks", synth.RecursiveStacks, 100, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			want := weights{}
			in, err := synth.Write(t.TempDir(), c.workload, c.size, want.add)
			must(t, err)
			got := reported(t, in, c.chains)
			if len(got) != len(want) {
				t.Errorf("%d rows, want %d", len(got), len(want))
			}
			for _, name := range slices.Sorted(maps.Keys(want)) {
				if got[name] != want[name] {
					t.Fatalf("%s has %+v, want %+v", name, got[name], want[name])
				}
			}
		})
	}
}

func TestAPipeHasNoRounds(t *testing.T) {
	in, err := synth.Write(t.TempDir(), synth.RoundlessPipe, 25_000, nil)
	must(t, err)
	r, err := perfdata.Open(in.Path)
	must(t, err)
	defer r.Close()
	p, err := profile.Read(r, profile.Options{Named: func(*dso.File) bool { return false }})
	must(t, err)
	if rounds := p.Stats.Records[perfdata.TypeFinishedRound]; !p.Header.Pipe || rounds > 0 {
		t.Errorf("a pipe: %v, with %d rounds", p.Header.Pipe, rounds)
	}
}

func TestAProgramIsAnELFFile(t *testing.T) {
	in, err := synth.Write(t.TempDir(), synth.ForkChain, 1, nil)
	must(t, err)
	f, err := elf.Open(filepath.Join(in.SymFS, "app"))
	must(t, err)
	defer f.Close()
	symbols, err := f.Symbols()
	must(t, err)
	last, text := symbols[len(symbols)-1], f.Section(".text")
	if last.Name != "f99" || last.Value+last.Size != text.Addr+text.Size {
		t.Errorf("%+v isn't f99 at the end of %+v", last, text.SectionHeader)
	}
}
