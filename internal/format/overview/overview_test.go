package overview

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

func TestFreshRecordingsAgreeWithPerf(t *testing.T) {
	testenv.NeedPerfEvents(t)
	t.Setenv("TZ", "UTC")
	for name, options := range map[string]string{
		"two events": "-e cpu-clock:u,page-faults:u -c 100000 -d --sample-cpu",
		"group":      "-e {cpu-clock:u,task-clock:u} -g --timestamp-boundary",
		"stacks":     "-e cpu-clock:u --call-graph dwarf,512 -k mono -z",
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "perf.data")
			testenv.Run(t, "", "perf", slices.Concat([]string{"record", "-N", "--no-bpf-event", "-o", path}, strings.Fields(options),
				[]string{"sh", "-c", "i=0; while [ $i -lt 20000 ]; do i=$((i+1)); done"})...)
			compareWithPerf(t, path)
		})
	}
}

func TestFixturesAgreeWithPerf(t *testing.T) {
	t.Setenv("TZ", "UTC")
	if exec.Command(testenv.Tool(t, "perf"), "evlist", "-f", "-i", testenv.Fixture("cpu.data")).Run() != nil {
		t.Skip("this perf is too old for the fixtures: set PERFREP_PERF")
	}
	for _, name := range []string{"c", "cpu", "group-read", "pipe", "threads", "two-events", "zstd", "zstd-6.12"} {
		t.Run(name, func(t *testing.T) { compareWithPerf(t, testenv.Fixture(name+".data")) })
	}
}

func compareWithPerf(t *testing.T, path string) {
	t.Helper()
	r, err := perfdata.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	p, err := profile.Read(r, profile.Options{Named: func(*dso.File) bool { return false }})
	if err != nil {
		t.Fatal(err)
	}
	perf := func(option string) string { return testenv.Run(t, "", "perf", "report", "-f", "-i", path, option) }
	want, got := headerFields(perf("--header-only")), headerFields(Header(p.Header))
	if diff := cmp.Diff(want, got); diff != "" || want["hostname"] == "" || want["event 0 name"] == "" {
		t.Errorf("--header-only (-perf +ours):\n%s", diff)
	}
	want, got = statsFields(perf("--stats")), statsFields(Stats(p))
	if diff := cmp.Diff(want, got); diff != "" || want["Aggregated SAMPLE"] == "" {
		t.Errorf("--stats (-perf +ours):\n%s", diff)
	}
}

var (
	headerLine = regexp.MustCompile(`(?m)^# (captured on|hostname|os release|perf version|arch|nrcpus \w+|cpudesc|cpuid|total memory|` +
		`cmdline|pmu mappings|group|time of \w+ sample|sample duration|compressed|reference time) *: *(.*?) *$`)
	// What perf adds to a line, and ours leaves out.
	headerExtra = regexp.MustCompile(`, ratio = \d+$| \(monotonic\)$`)
	eventLine   = regexp.MustCompile(`(?m)^# event : (.*)`)
	eventField  = regexp.MustCompile(`(?:^|, )(name|id|type|config|\{ sample_period, sample_freq \}|sample_type|inherit|freq|sample_id_all|` +
		`exclude_(?:user|kernel|hv|host|guest)) = (\{[^}]*\}|[^, ]+)`)
)

// headerFields picks from either program's header the facts that ours is meant to have.
func headerFields(text string) map[string]string {
	fields := map[string]string{}
	for _, m := range headerLine.FindAllStringSubmatch(text, -1) {
		fields[m[1]] += headerExtra.ReplaceAllString(m[2], "")
	}
	if fields["time of last sample"] == "0.000000" { // perf prints times that the recorder didn't fill in
		delete(fields, "time of first sample")
		delete(fields, "time of last sample")
		delete(fields, "sample duration")
	}
	for i, event := range eventLine.FindAllStringSubmatch(text, -1) {
		for _, m := range eventField.FindAllStringSubmatch(event[1], -1) {
			value := m[2]
			if n, err := strconv.ParseUint(value, 0, 64); err == nil {
				value = strconv.FormatUint(n, 10)
			}
			if value != "0" { // some versions of perf leave these out
				fields["event "+strconv.Itoa(i)+" "+m[1]] = value
			}
		}
	}
	return fields
}

// statsFields returns each count, with its share, by the section and the type of record.
func statsFields(text string) map[string]string {
	fields, section := map[string]string{}, ""
	for line := range strings.Lines(text) {
		if title, ok := strings.CutSuffix(line, " stats:\n"); ok {
			section = title
		} else if kind, count, ok := strings.Cut(line, " events:"); ok {
			fields[section+" "+strings.TrimSpace(kind)] = strings.TrimSpace(count)
		}
	}
	return fields
}

func TestHeaderOfOddRecordings(t *testing.T) {
	const rule = "# ========\n"
	for _, c := range []struct {
		header perfdata.Header
		want   string
	}{
		{perfdata.Header{}, ""},
		{perfdata.Header{Hostname: "a\nb\x1b[2J"}, `# hostname : a\x0ab\x1b[2J` + "\n"},
		{perfdata.Header{Groups: []perfdata.Group{{Leader: 1, Size: 2}, {Leader: -1, Size: 1}}}, ""},
	} {
		if got, want := Header(&c.header), rule+c.want+rule+"#\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
