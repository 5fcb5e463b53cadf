package profile_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/dev/property"
	"github.com/perfrep/perfrep/internal/dev/synth"
	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

var fixtureSearch = dso.Search{SymFS: testenv.Fixture("bin"), Flat: true}

// stream calls visit for each sample, until that returns false.
func (d division) stream(t failer, path string, opts profile.Options, visit func(*profile.Stream, *profile.ResolvedSample) bool) {
	t.Helper()
	d.open(t, path, func(r *perfdata.Reader) error {
		opts.Workers = d.workers
		stream, err := profile.NewStreamTuned(r, opts, d.chunkSize, d.waitingBudget)
		must(t, err)
		for s := range stream.Samples() {
			if !visit(stream, s) {
				break
			}
		}
		_, err = stream.Close()
		return err
	})
}

func TestStreamEqualsSerialModel(t *testing.T) {
	file := t.TempDir() + "/perf.data"
	property.Check(t, func(t *rapid.T) {
		history, d := drawRecording(t, file)
		var want, got []uint64
		for _, record := range history {
			if s, ok := record.(*perfdata.Sample); ok {
				want = append(want, s.Time)
			}
		}
		sums := map[string]uint64{}
		d.stream(t, file, profile.Options{Stacks: rapid.Bool().Draw(t, "stacks")}, func(stream *profile.Stream, s *profile.ResolvedSample) bool {
			name := "[unknown]"
			if file := stream.Frame(s.Frame).File; file != nil {
				name = file.Name
			}
			sums[placeName(s.Event, s.Comm, name, uint64(s.Offset))] += s.Period
			got = append(got, s.Sample.Time)
			return true
		})
		if diff := cmp.Diff(want, got) + cmp.Diff(serialModel(history), sums); diff != "" {
			t.Fatalf("-model +stream:\n%s", diff)
		}
	})
}

func TestStreamIsInPerfsOrder(t *testing.T) {
	threads, err := synth.Write(t.TempDir(), synth.Cgroups, 2000, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{testenv.Fixture("pipe-6.12.data"), threads.Path} {
		var want, got []string
		for line := range strings.Lines(testenv.Run(t, "", "perf", "script", "-f", "--ns", "-F", "comm,tid,time,period,ip", "-i", name)) {
			want = append(want, strings.Join(strings.Fields(line), " "))
		}
		usual.stream(t, name, profile.Options{}, func(_ *profile.Stream, s *profile.ResolvedSample) bool {
			got = append(got, fmt.Sprintf("%s %d %d.%09d: %d %x", s.Comm, s.Sample.TID, s.Sample.Time/1e9, s.Sample.Time%1e9, s.Period, uint64(s.Address)))
			return true
		})
		if diff := cmp.Diff(want, got); diff != "" || len(got) == 0 {
			t.Errorf("%s, -perf +stream:\n%s", name, diff)
		}
	}
}

func TestStreamSumsToTheProfile(t *testing.T) {
	paths, _ := filepath.Glob(testenv.Fixture("*.data"))
	opts := profile.Options{Search: fixtureSearch, Stacks: true, Inline: true, ByLine: true}
	describe := func(f *profile.Frame) string { return fmt.Sprintf(" %s+%x:%d", f.Symbol, f.Offset, f.Line) }
	deepest := 0
	for _, path := range paths {
		want, got := map[string]uint64{}, map[string]uint64{}
		p := usual.read(t, path, opts)
		for _, s := range p.Samples {
			key := []string{fmt.Sprint(s.Event), describe(&p.Frames[s.Frame])}
			for _, frame := range s.Stack {
				key = append(key, describe(&p.Frames[frame]))
			}
			want[fmt.Sprint(key)] += s.Period
		}
		usual.stream(t, path, opts, func(stream *profile.Stream, s *profile.ResolvedSample) bool {
			key := []string{fmt.Sprint(s.Event), describe(stream.Frame(s.Frame))}
			for _, at := range s.Stack {
				key = append(key, describe(stream.Frame(at.Frame)))
				if !slices.Contains(s.Sample.Callchain, at.Address) {
					t.Fatalf("%s: %x is not in the chain %x", path, at.Address, s.Sample.Callchain)
				}
			}
			got[fmt.Sprint(key)] += s.Period
			deepest = max(deepest, len(s.Stack))
			return true
		})
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s, -profile +stream:\n%s", path, diff)
		}
	}
	if deepest < 3 {
		t.Errorf("the deepest stack has %d frames", deepest)
	}
}

func TestStreamDoesNotKnowALaterName(t *testing.T) {
	path := t.TempDir() + "/perf.data"
	writeFile(t, path, newHeader(), []perfdata.Record{
		sample(1, 7, 0x10, 1), &perfdata.Comm{Moment: at(2), PID: 7, TID: 7, Name: "late"}, sample(3, 7, 0x10, 1),
	})
	var comms []string
	usual.stream(t, path, profile.Options{}, func(_ *profile.Stream, s *profile.ResolvedSample) bool {
		comms = append(comms, s.Comm)
		return true
	})
	if want := []string{":7", "late"}; !slices.Equal(comms, want) {
		t.Errorf("got %q, want %q", comms, want)
	}
}

func liveHeap() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

func TestStreamKeepsFewSamples(t *testing.T) {
	const samples, limit = 600_000, 16 << 20 // all of them would take 43 MB
	for name, workload := range map[string]synth.Workload{"file": synth.Samples, "pipe without rounds": synth.RoundlessPipe} {
		in, err := synth.Write(t.TempDir(), workload, samples, nil)
		must(t, err)
		before, most, count := liveHeap(), uint64(0), 0
		d := division{workers: 2, chunkSize: 128 << 10, waitingBudget: 1 << 20, asStream: true}
		d.stream(t, in.Path, profile.Options{Search: dso.Search{SymFS: in.SymFS}}, func(*profile.Stream, *profile.ResolvedSample) bool {
			if count++; count%100_000 == 1 {
				most = max(most, liveHeap())
			}
			return true
		})
		if count != samples || most > before+limit {
			t.Errorf("%s: %d samples took %d bytes", name, count, most-before)
		}
	}
}

func TestStreamCanBeLeftEarly(t *testing.T) {
	count := 0
	division{workers: 4, chunkSize: 1}.stream(t, testenv.Fixture("c.data"), profile.Options{}, func(*profile.Stream, *profile.ResolvedSample) bool {
		count++
		return count < 3
	})
	stacks := make([]byte, 1<<20)
	if stacks = stacks[:runtime.Stack(stacks, true)]; count != 3 || strings.Contains(string(stacks), "profile.(*Stream)") {
		t.Errorf("after %d samples, these still run:\n%s", count, stacks)
	}
}

func TestStreamCanBeClosedInItsLoop(t *testing.T) {
	in, err := synth.Write(t.TempDir(), synth.Cgroups, 50_000, nil)
	must(t, err)
	r, err := perfdata.Open(in.Path)
	must(t, err)
	defer r.Close()
	stream, err := profile.NewStream(r, profile.Options{Search: dso.Search{SymFS: in.SymFS}})
	must(t, err)
	given := 0
	for s := range stream.Samples() {
		given++
		_, err = stream.Close()
		must(t, err)
		if frame := stream.Frame(s.Frame); frame.Symbol != "" {
			t.Errorf("a closed stream read the name %s", frame.Symbol)
		}
	}
	if _, err := stream.Close(); given != 1 || err == nil {
		t.Errorf("%d samples were given, and closing again gave %v", given, err)
	}
}

func TestStreamDoesNotWaitForAFullQueue(t *testing.T) {
	recording, err := os.ReadFile(testenv.Fixture("pipe-6.12.data"))
	must(t, err)
	input, recorder := io.Pipe()
	defer recorder.Close()
	twoRounds := bytes.Repeat([]byte{68, 0, 0, 0, 0, 0, 8, 0}, 2)
	go func() { _, _ = recorder.Write(append(recording, twoRounds...)) }() // and then it goes on recording
	r, err := perfdata.NewReader(input)
	must(t, err)
	stream, err := profile.NewStream(r, profile.Options{Search: fixtureSearch})
	must(t, err)
	given := false
	for range stream.Samples() {
		given = true
		break
	}
	if _, err := stream.Close(); !given || err != nil {
		t.Errorf("a sample was given: %t; error: %v", given, err)
	}
}

func TestStreamGivesRecordsAmongSamples(t *testing.T) {
	r, err := perfdata.Open(testenv.Fixture("pipe-6.12.data"))
	must(t, err)
	defer r.Close()
	stream, err := profile.NewStream(r, profile.Options{Search: fixtureSearch})
	must(t, err)
	var got []string
	note := func(time uint64, comm string) {
		if time != 0 {
			got = append(got, fmt.Sprintf("%s %d.%09d:", comm, time/1e9, time%1e9))
		}
	}
	stream.OnRecord(func(record perfdata.Record) {
		if m, ok := record.(*perfdata.Mmap); ok {
			note(m.Time, stream.Comm(m.PID, m.TID))
		}
	})
	for s := range stream.Samples() {
		note(s.Sample.Time, s.Comm)
	}
	_, err = stream.Close()
	must(t, err)

	var want []string
	for line := range strings.Lines(testenv.Run(t, "", "perf", "script", "-f", "--ns", "--show-mmap-events", "-F", "comm,time", "-i", testenv.Fixture("pipe-6.12.data"))) {
		if words := strings.Fields(line); words[1] != "0.000000000:" {
			want = append(want, words[0]+" "+words[1])
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-perf +stream:\n%s", diff)
	}
}
