package perfdata

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// dumpPatterns pick values out of the lines of perf report -D, after runs of spaces are squeezed.
var dumpPatterns = map[string]*regexp.Regexp{
	"exit":    regexp.MustCompile(`PERF_RECORD_EXIT(\S+)`),
	"switch":  regexp.MustCompile(`PERF_RECORD_SWITCH(.*)`),
	"cgroup":  regexp.MustCompile(`PERF_RECORD_CGROUP cgroup: (.*)`),
	"weight":  regexp.MustCompile(`^\.+ weight: (.*)`),
	"source":  regexp.MustCompile(`^\. data_src: (.*)`),
	"phys":    regexp.MustCompile(`^\.+ phys_addr: (.*)`),
	"page":    regexp.MustCompile(`^\.+ ((?:data|code) page size: .*)`),
	"reg":     regexp.MustCompile(`^\.{4} \w+ 0x(\w{16})$`),
	"times":   regexp.MustCompile(`^\.+ time (\w+ \w{16})$`),
	"counter": regexp.MustCompile(`^\.+ id (\w{16}, value \w{16})`),
	"branch":  regexp.MustCompile(`^\.+ ?(\d+: \w{16} -> \w{16} \d+ cycles(?: [MP])?)`),
}

var dumpedTime = regexp.MustCompile(`(\d+) (?:0x\w+|0) \[0x\w+\]: PERF_RECORD_`)

// dumpedValues lists "time value" for each kind of value that perf finds in a recording.
func dumpedValues(t *testing.T, path string) map[string][]string {
	values, time := map[string][]string{}, ""
	for line := range strings.Lines(testenv.Run(t, "", "perf", "report", "-D", "-f", "-i", path)) {
		if strings.HasPrefix(line, ".  ") { // the raw bytes
			continue
		}
		line = strings.Join(strings.Fields(line), " ")
		if m := dumpedTime.FindStringSubmatch(line); m != nil {
			time = m[1]
		}
		for kind, pattern := range dumpPatterns {
			if m := pattern.FindStringSubmatch(line); m != nil {
				values[kind] = append(values[kind], time+" "+m[1])
			}
		}
	}
	return values
}

// decodedValues is dumpedValues for the Reader.
func decodedValues(t *testing.T, path string) map[string][]string {
	r, err := Open(path)
	must(t, err)
	defer r.Close()
	values := map[string][]string{}
	for _, record := range readAll(t, r) {
		add := func(kind, format string, args ...any) {
			values[kind] = append(values[kind], fmt.Sprintf("%d ", record.When().Time)+fmt.Sprintf(format, args...))
		}
		switch v := record.(type) {
		case *Exit:
			add("exit", "(%d:%d):(%d:%d)", v.PID, v.TID, v.ParentPID, v.ParentTID)
		case *Cgroup:
			add("cgroup", "%d %s", v.ID, v.Path)
		case *Switch:
			direction, other := " IN", "prev"
			if v.Out {
				direction, other = " OUT", "next"
			}
			if v.Preempted {
				direction += " preempt"
			}
			if v.CPUWide {
				direction = fmt.Sprintf("_CPU_WIDE%s %s pid/tid: %d/%d", direction, other, v.OtherPID, v.OtherTID)
			}
			add("switch", "%s", direction)
		case *Sample:
			describeSample(v, r.Header().Events[v.Event], add)
		}
	}
	return values
}

func describeSample(s *Sample, e *Event, add func(kind, format string, args ...any)) {
	pageSizes := map[uint64]string{0: "N/A", 4 << 10: "4K", 16 << 10: "16K", 64 << 10: "64K", 2 << 20: "2M", 1 << 30: "1G"}
	for field, describe := range map[SampleField]func(){
		SampleWeight:       func() { add("weight", "%d", s.Weight) },
		SampleWeightStruct: func() { add("weight", "%d,%#x,%#x", s.Weight, s.Weight2, s.Weight3) },
		SampleDataSrc:      func() { add("source", "%#x", s.DataSource) },
		SamplePhysAddr:     func() { add("phys", "%#x", s.PhysAddr) },
		SampleDataPageSize: func() { add("page", "data page size: %s", pageSizes[s.DataPageSize]) },
		SampleCodePageSize: func() { add("page", "code page size: %s", pageSizes[s.CodePageSize]) },
	} {
		if e.has(field) {
			describe()
		}
	}
	for _, value := range slices.Concat(s.UserRegs, s.IntrRegs) {
		add("reg", "%016x", value)
	}
	if e.has(SampleRead) && e.ReadFields&ReadTimeEnabled != 0 {
		add("times", "enabled %016x", s.TimeEnabled)
		add("times", "running %016x", s.TimeRunning)
	}
	for _, c := range s.Counters {
		add("counter", "%016x, value %016x", c.ID, c.Value)
	}
	for i, b := range s.Branches {
		flags := s.BranchFlags[i]
		prediction := map[BranchFlag]string{BranchMispredicted: " M", BranchPredicted: " P"}[flags&(BranchMispredicted|BranchPredicted)]
		add("branch", "%d: %016x -> %016x %d cycles%s", i, uint64(b.From), uint64(b.To), flags.Cycles(), prediction)
	}
}

// checkAgainstPerf compares the given kinds of value, which the recording must have.
func checkAgainstPerf(t *testing.T, path, kinds string) {
	t.Helper()
	want, got := dumpedValues(t, path), decodedValues(t, path)
	for kind := range strings.FieldsSeq(kinds) {
		slices.Sort(want[kind])
		slices.Sort(got[kind])
		if len(want[kind]) == 0 {
			t.Errorf("perf shows no %s, only %v", kind, slices.Sorted(maps.Keys(want)))
		} else if !slices.Equal(want[kind], got[kind]) {
			t.Errorf("%s (-perf +ours):\n%.2000s", kind, cmp.Diff(want[kind], got[kind]))
		}
	}
}

func recordWithPerf(t *testing.T, options string) string {
	t.Helper()
	testenv.NeedKernelPerfEvents(t)
	path := filepath.Join(t.TempDir(), "perf.data")
	const work = "sleep 0.01; i=0; while test $i -lt 9000; do i=$((i+1)); done"
	testenv.Run(t, "", "perf", append(strings.Fields("record -q -N "+options), "-o", path, "--", "sh", "-c", work)...)
	return path
}

func TestFieldsAgreeWithPerf(t *testing.T) {
	t.Parallel()
	path := recordWithPerf(t, "-e page-faults -c 1 -d --phys-data --data-page-size --code-page-size -W -I --all-cgroups --switch-events")
	const kinds = "exit switch cgroup weight source phys page reg"
	checkAgainstPerf(t, path, kinds)
	checkAgainstPerf(t, recordWithPerf(t, "-e {cpu-clock,page-faults}:S --running-time"), "times counter")

	r, err := Open(path)
	must(t, err)
	defer r.Close()
	records, paths := readAll(t, r), map[uint64]string{}
	got, want := map[string]int{}, map[string]int{}
	for _, record := range records {
		switch v := record.(type) {
		case *Cgroup:
			paths[v.ID] = v.Path
		case *Sample:
			got[paths[v.Cgroup]]++
		}
	}
	for line := range strings.Lines(testenv.Run(t, "", "perf", "report", "--stdio", "-q", "-F", "sample,cgroup", "-i", path)) {
		var count int
		var cgroup string
		if _, err := fmt.Sscan(line, &count, &cgroup); err == nil {
			want[cgroup] = count
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("samples by cgroup: got %v, want %v", got, want)
	}

	// perf also finds the same in what the Writer makes of it.
	copied := filepath.Join(t.TempDir(), "copy.data")
	writeFile(t, copied, r.Header(), slices.DeleteFunc(records, func(r Record) bool { _, is := r.(*Other); return is }))
	checkAgainstPerf(t, copied, kinds)
}

func TestCorpusFieldsAgreeWithPerf(t *testing.T) {
	t.Parallel()
	for name, kinds := range map[string]string{
		"views/quipper-weight_struct.data":        "weight source",
		"quipper-branch-4.14.data":                "branch exit",
		"quipper-branch_stack_hw_index.data":      "branch",
		"quipper-ctx_switch_namespaces-4.14.data": "switch exit",
		"quipper-intel_pt-4.14.data":              "switch",
	} {
		t.Run(name, func(t *testing.T) { checkAgainstPerf(t, filepath.Join(testenv.Corpus(t), name), kinds) })
	}
}
