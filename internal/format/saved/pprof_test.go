package saved

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	runtimepprof "runtime/pprof"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	pprof "github.com/google/pprof/profile"

	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/internal/format/export"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// smallPprof has two samples, whose values are 3 and 1 in the first type, 30 and 10 in the second, and so on.
func smallPprof(types ...string) *pprof.Profile {
	m := &pprof.Mapping{ID: 1, Start: 0x5000, Limit: 0x9000, Offset: 0x1000, File: "/tmp/go-build1/b001/app.test"}
	p := &pprof.Profile{Mapping: []*pprof.Mapping{m}, PeriodType: &pprof.ValueType{Type: "cpu", Unit: "microseconds"}, Period: 1}
	line := func(name string) pprof.Line {
		p.Function = append(p.Function, &pprof.Function{ID: uint64(len(p.Function) + 1), Name: name, Filename: "main.go"})
		return pprof.Line{Function: p.Function[len(p.Function)-1]}
	}
	p.Location = []*pprof.Location{
		{ID: 1, Mapping: m, Line: []pprof.Line{line("main.step"), line("main.cold")}},
		{ID: 2, Mapping: m, Line: []pprof.Line{line("main.main")}},
		{ID: 3, Mapping: m, Address: 0x5040},
	}
	p.Sample = []*pprof.Sample{{Location: p.Location[:2]}, {Location: []*pprof.Location{p.Location[2], p.Location[1]}}}
	for i, t := range types {
		name, unit, _ := strings.Cut(t, "/")
		p.SampleType = append(p.SampleType, &pprof.ValueType{Type: name, Unit: unit})
		n := int64(math.Pow10(i))
		p.Sample[0].Value, p.Sample[1].Value = append(p.Sample[0].Value, 3*n), append(p.Sample[1].Value, n)
	}
	return p
}

func encodePprof(t testing.TB, p *pprof.Profile) string {
	t.Helper()
	var out strings.Builder
	if err := p.WriteUncompressed(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// exportPprof returns perfrep's export, unpacked.
func exportPprof(t testing.TB, p *profile.Profile) string {
	t.Helper()
	stacks, err := report.BuildStacks(p, report.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	if err := export.Pprof(&out, p.Header, stacks); err != nil {
		t.Fatal(err)
	}
	z, err := gzip.NewReader(&out)
	if err != nil {
		t.Fatal(err)
	}
	data, err := io.ReadAll(z)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestPprofStacks(t *testing.T) {
	in := mustRead(t, encodePprof(t, smallPprof("samples/count", "cpu/nanoseconds")))
	if got, want := describeSamples(in), "3 30 main.cold: main.step(inlined) main.cold main.main\n1 10 : 0x1040 main.main\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, want := fmt.Sprint(rowsOf(t, in.Profile, in.Keys)), "map[0||app.test|[app.test]:{1 10 0} 0||app.test|main.cold:{3 30 0}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}

	nameless := smallPprof("samples/count")
	nameless.Mapping[0].File = ""
	if got := mustRead(t, encodePprof(t, nameless)).Keys; !slices.Equal(got, []report.Field{report.Symbol}) {
		t.Errorf("without files, the keys are %v", got)
	}
}

func TestPprofEvents(t *testing.T) {
	for _, c := range []struct {
		types  string
		period int64
		values []int64 // of the first type, if not the usual
		want   string
	}{
		{"samples/count cpu/nanoseconds", 10, nil, "cpu-clock{4 40 0}"},
		{"cpu/milliseconds samples/count", 1, nil, "cpu-clock{40 4000000 0}"},
		{"samples/count wall/nanoseconds", 10, nil, "wall{4 40 0}"},
		{"samples/count", 5, nil, "cpu-clock{4 20000 0}"},
		{"samples/count", 0, nil, "{4 4 0}"},
		{"cpu/microseconds", 5, []int64{20, 10}, "cpu-clock{6 30000 0}"},
		{"cpu/microseconds", 5, []int64{21, 10}, "cpu-clock{0 31000 0}"},
		{"contentions/count delay/nanoseconds", 1, nil, "contentions{0 4 0}delay{0 40 0}"},
	} {
		p := smallPprof(strings.Fields(c.types)...)
		p.Period = c.period
		for i, value := range c.values {
			p.Sample[i].Value[0] = value
		}
		in, got := mustRead(t, encodePprof(t, p)), ""
		for i, e := range in.Profile.Header.Events {
			got += e.Name + fmt.Sprint(in.Totals[i])
		}
		if got != c.want || (in.Uncounted != nil) != strings.Contains(c.want, "{0 ") {
			t.Errorf("%v gives %s (%v)", c, got, in.Uncounted)
		}
	}
}

func TestGoCPUProfileIsWhatPprofShows(t *testing.T) {
	testenv.NeedNative(t)
	var out bytes.Buffer
	if err := runtimepprof.StartCPUProfile(&out); err != nil {
		t.Skip(err) // the tests themselves are being profiled
	}
	for range 50 {
		mustRead(t, manyStacks(2000))
	}
	runtimepprof.StopCPUProfile()
	path := filepath.Join(t.TempDir(), "cpu.prof")
	if err := os.WriteFile(path, out.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	in := mustRead(t, out.String())
	if name := in.Profile.Header.Events[0].Name; name != "cpu-clock" || in.Uncounted != nil {
		t.Errorf("the event is %s (%v)", name, in.Uncounted)
	}
	for flags, add := range map[string]func(flat map[string]uint64, s profile.Sample){
		"-noinlines -sample_index=samples": func(flat map[string]uint64, s profile.Sample) { flat[in.Profile.Frames[s.Frame].Symbol] += s.Count },
		"-unit=ns":                         func(flat map[string]uint64, s profile.Sample) { flat[in.Profile.Frames[s.Stack[0]].Symbol] += s.Period },
	} {
		got, want := map[string]uint64{}, map[string]uint64{}
		for _, s := range in.Profile.Samples {
			add(got, s)
		}
		top := testenv.Run(t, "", "go", append(strings.Fields("tool pprof -top -nodefraction=0 -symbolize=none "+flags), path)...)
		for _, m := range regexp.MustCompile(`(?m)^ *([1-9]\d*)(?:ns)? +\S+% +\S+% +\S+ +\S+% +(.*?)(?: \((?:partial-)?inline\))?$`).FindAllStringSubmatch(top, -1) {
			n, _ := strconv.ParseUint(m[1], 10, 64)
			want[m[2]] += n
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-pprof +ours):\n%s", flags, diff)
		}
	}
}

func TestGoHeapProfileHasNoCounts(t *testing.T) {
	mustRead(t, manyStacks(20_000))
	runtime.GC() // a heap profile is as of the last collection
	var out strings.Builder
	if err := runtimepprof.WriteHeapProfile(&out); err != nil {
		t.Fatal(err)
	}
	if in := mustRead(t, out.String()); in.Uncounted == nil || in.Totals[1].Period == 0 || in.Profile.Header.Events[1].Name != "alloc_space" {
		t.Errorf("got %v, uncounted: %v", in.Totals, in.Uncounted)
	}
}

func TestPprofExportEqualsItsSource(t *testing.T) {
	for _, name := range []string{"c.report", "cxx.report"} {
		want := mustRead(t, readFile(t, testenv.Fixture(name)))
		want.Profile.Header.Events[0].Name = "cpu-clock:uP"
		got := mustRead(t, exportPprof(t, want.Profile))
		if diff := cmp.Diff(rowsOf(t, want.Profile, want.Keys), rowsOf(t, got.Profile, got.Keys)); diff != "" {
			t.Errorf("%s (-source +export):\n%s", name, diff)
		}
		if event := got.Profile.Header.Events[0].Name; event != "cpu-clock:uP" || got.Uncounted != nil {
			t.Errorf("%s: the event is %s (%v)", name, event, got.Uncounted)
		}
	}
	if in := mustRead(t, exportPprof(t, mustRead(t, "a;b 7512345\na;c 811003\n").Profile)); in.Uncounted == nil {
		t.Errorf("periods that vary are counted as %v", in.Totals)
	}
}

func TestBadPprofIsRefused(t *testing.T) {
	changed := func(change func(*pprof.Profile)) string {
		p := smallPprof("samples/count", "cpu/seconds")
		change(p)
		return encodePprof(t, p)
	}
	sound := changed(func(*pprof.Profile) {})
	for _, c := range []struct{ want, data string }{
		{"cut short", sound[:len(sound)/2]},
		{"no samples", changed(func(p *pprof.Profile) { p.Sample = nil })},
		{"negative", changed(func(p *pprof.Profile) { p.Sample[1].Value[1] = -1 })},
		{"too large", changed(func(p *pprof.Profile) { p.Sample[1].Value[1] = math.MaxInt64 })},
		{"entries", sound + strings.Repeat("\x12\x00", maxPprofEntries)},
		{"an entry of", changed(func(p *pprof.Profile) { p.Function[0].Name = strings.Repeat("n", maxPprofEntry+1) })},
		{"expand", changed(func(p *pprof.Profile) {
			p.Location[0].Line = slices.Repeat(p.Location[0].Line, 500)
			p.Sample[0].Location = slices.Repeat(p.Location[:1], 1000)
			p.Sample = slices.Repeat(p.Sample, 1000)
		})},
		{"repeat names", changed(func(p *pprof.Profile) {
			p.Sample[0].Label = map[string][]string{"comm": {strings.Repeat("n", 1<<19)}}
			p.Sample = slices.Repeat(p.Sample[:1], 1000)
		})},
	} {
		testenv.AllocatesAtMost(t, 128<<20, func() {
			if _, err := Read(strings.NewReader(c.data)); err == nil || errors.Is(err, ErrUnknown) || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got error %v, want %q", err, c.want)
			}
		})
	}
}
