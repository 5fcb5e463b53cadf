package main

import (
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/perfdata"
)

// saveSamples writes a recording of one thread, which has mapped two files that don't exist at 0x10000 and 0x20000.
func saveSamples(t *testing.T, h *perfdata.Header, samples ...perfdata.Sample) string {
	t.Helper()
	return saveRecords(t, h, nil, samples...)
}

// saveRecords is saveSamples with further records before the samples.
func saveRecords(t *testing.T, h *perfdata.Header, records []perfdata.Record, samples ...perfdata.Sample) string {
	t.Helper()
	f, err := os.Create(filepath.Join(t.TempDir(), "perf.data"))
	if err != nil {
		t.Fatal(err)
	}
	h.Arch, h.Pipe = "x86_64", h.TracingData != nil
	w, err := perfdata.NewWriter(f, h)
	if err != nil {
		t.Fatal(err)
	}
	if h.TracingData != nil {
		err = w.WriteTracingData(h.TracingData)
	}
	err = errors.Join(err, w.Write(&perfdata.Comm{PID: 1, TID: 1, Name: "app"}))
	for i, path := range []string{"/absent/app", "/absent/lib.so"} {
		start := perfdata.Address(i+1) << 16
		err = errors.Join(err, w.Write(&perfdata.Mmap{Mode: perfdata.ModeUser, PID: 1, TID: 1, Start: start, Size: 1 << 16, Path: path, Executable: true}))
	}
	for _, record := range records {
		err = errors.Join(err, w.Write(record))
	}
	for i, s := range samples {
		s.Time = uint64(i+1) * 1e6
		s.PID, s.TID, s.Mode, s.IP, s.Period = 1, 1, perfdata.ModeUser, max(s.IP, 0x1000), 1
		err = errors.Join(err, w.Write(&s))
	}
	if err = errors.Join(err, w.Close(), f.Close()); err != nil {
		t.Fatal(err)
	}
	return f.Name()
}

const usualFields = perfdata.SampleIP | perfdata.SampleTID | perfdata.SampleTime | perfdata.SamplePeriod | perfdata.SampleIdentifier

// saveLoads writes two loads of 10 cycles from L1, and one of 80 from RAM.
func saveLoads(t *testing.T) string {
	t.Helper()
	const load, hit, l1, ram = 2, 2 << 5, 1 << 33, 13 << 33
	near := perfdata.Sample{ID: 1, Addr: 0x7008, DataSource: load | hit | l1, Weight: 10, Weight2: 12, DataPageSize: 4 << 10}
	far := perfdata.Sample{ID: 1, Addr: 0x9048, DataSource: load | hit | ram, Weight: 80, Weight2: 90, DataPageSize: 2 << 20, Transaction: 7<<32 | 6}
	return saveSamples(t, &perfdata.Header{Events: []*perfdata.Event{{
		Name: "loads", Type: 4, IDs: []uint64{1},
		SampleFields: usualFields | perfdata.SampleAddr | perfdata.SampleDataSrc | perfdata.SampleWeightStruct | perfdata.SampleDataPageSize | perfdata.SampleTransaction,
	}}}, near, near, far)
}

// tracepointHeader returns the header of one tracepoint, of type 7, given its fields and its print format.
func tracepointHeader(format string) *perfdata.Header {
	format = "name: switch\nID: 7\nformat:\n\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n" + format + "\n"
	zeros := func(n int) string { return strings.Repeat("\x00", n) }
	tracing := []byte("\x17\x08Dtracing0.6\x00\x00\x08\x00\x10\x00\x00header_page" + zeros(9) + "header_event" + zeros(13) + "\x01\x00\x00\x00sched\x00\x01\x00\x00\x00")
	tracing = append(binary.LittleEndian.AppendUint64(tracing, uint64(len(format))), format+zeros(16)...)
	return &perfdata.Header{TracingData: tracing, Events: []*perfdata.Event{
		{Name: "sched:switch", Type: 2, Config: 7, IDs: []uint64{1}, SampleFields: usualFields | perfdata.SampleRaw},
	}}
}

// saveSwitches writes three samples of a tracepoint with a string and a number that is printed by name.
func saveSwitches(t *testing.T) string {
	t.Helper()
	h := tracepointHeader("\tfield:char prev_comm[6];\toffset:2;\tsize:6;\tsigned:0;\n\tfield:int prev_state;\toffset:8;\tsize:4;\tsigned:1;\n\n" +
		`print fmt: "prev_comm=%s prev_state=%s", REC->prev_comm, __print_symbolic(REC->prev_state, {0, "Running"}, {1, "Asleep"})`)
	sample := func(raw string) perfdata.Sample {
		return perfdata.Sample{ID: 1, Raw: []byte("\x07\x00" + raw + "\x00\x00\x00")}
	}
	return saveSamples(t, h, sample("a b\x00xx\x01"), sample("a b\x00yy\x01"), sample("make\x00\x00\x00"))
}

func TestMemoryAndTraceKeys(t *testing.T) {
	loads, switches := saveLoads(t), saveSwitches(t)
	for _, c := range []struct{ path, options, want string }{
		{loads, "--mem-mode -s mem", "80.00% RAM hit 20.00% L1 hit"},
		{loads, "-s mem", "66.67% L1 hit 33.33% RAM hit"},
		{loads, "-s weight,local_weight,ins_lat", "66.67% 20 10 24 33.33% 80 80 90"},
		{loads, "-s op,cache,memory,data_page_size", "66.67% LOAD L1 Other 4K 33.33% LOAD Other RAM 2M"},
		{loads, "-s symbol_daddr,dcacheline", "66.67% [.] 0x0000000000007008 [X] 0x0000000000007000 33.33% [.] 0x0000000000009048 [X] 0x0000000000009040"},
		{loads, "-s comm,weight1,weight2,weight3", "100.00% app 33.3 38.0 0.0"},
		{loads, "-s transaction", "66.67% 33.33% TX SYNC :7"},
		{switches, "-s trace", "66.67% prev_comm=a b prev_state=Asleep 33.33% prev_comm=make prev_state=Running"},
		{switches, "-s trace --raw-trace", "66.67% prev_comm=a b prev_state=1 33.33% prev_comm=make prev_state=0"},
		{switches, "--raw-trace", "66.67% a b 1 33.33% make 0"},
		{switches, "-s prev_comm,switch.prev_state,%1.prev_state/raw", "66.67% a b Asleep 1 33.33% make Running 0"},
	} {
		text := reportText(t, append([]string{"-q", "-i", c.path}, strings.Fields(c.options)...)...)
		if got := strings.Join(strings.Fields(text), " "); got != c.want {
			t.Errorf("%s gives %q, want %q", c.options, got, c.want)
		}
	}
}

func TestMemoryAndTraceKeysWorkInEveryFormat(t *testing.T) {
	loads, switches := saveLoads(t), saveSwitches(t)
	for _, c := range []struct{ path, key, want string }{
		{loads, "mem", "RAM"}, {loads, "symbol_daddr", "9048"}, {switches, "trace", "Asleep"}, {switches, "prev_state", "Asleep"},
	} {
		for _, format := range formatNames(t) {
			if output := unpacked(t, format, reportText(t, "-i", c.path, "--sort", c.key, "--format", format)); !strings.Contains(output, c.want) {
				t.Errorf("--sort %s --format %s lacks %q", c.key, format, c.want)
			}
		}
	}
}

func TestTimelineWeighsAccesses(t *testing.T) {
	if got := speedscopeTotal(t, "-i", saveLoads(t), "--mem-mode"); got != 10+10+80 {
		t.Errorf("the weights add up to %d, want 100", got)
	}
}

func TestMemoryAndTraceMessages(t *testing.T) {
	loads, switches := saveLoads(t), saveSwitches(t)
	for _, c := range []struct {
		path, options, want string
		status              console.Status
	}{
		{loads, "", "--mem-mode shows", console.Done},
		{switches, "", "--sort trace shows", console.Done},
		{switches, "--mem-mode", "perf mem record", console.NoResult},
		{switches, "-s snoop", "perf record -d", console.NoResult},
		{loads, "-s phys_daddr", "--phys-data", console.NoResult},
		{loads, "-s trace", "perf record -e", console.NoResult},
		{loads, "--raw-trace", "perf record -e", console.NoResult},
		{loads, "-s bogus", `perfrep: --sort: unknown key "bogus"; the keys are`, console.NoResult},
		{switches, "-F prev_stat", `perfrep: --fields: unknown key "prev_stat"; did you mean prev_state?`, console.NoResult},
		{switches, "-s wakeup.comm", "names no event", console.NoResult},
	} {
		args := append([]string{"-i", c.path}, strings.Fields(c.options)...)
		if _, messages, status := runWith(t, nil, args...); status != c.status || !strings.Contains(messages, c.want) {
			t.Errorf("%q gives status %d and %q, want %d and %q", c.options, status, messages, c.status, c.want)
		}
		if _, messages, status := runWith(t, nil, append(args, "-q")...); status == console.Done && messages != "" {
			t.Errorf("-q says %q", messages)
		}
	}
}

func TestDataSymbolsIncludeBSS(t *testing.T) {
	testenv.NeedPerfEvents(t)
	dir := t.TempDir()
	testenv.WriteFile(t, dir, "touch.c", []byte(`char filled[1 << 19] = {1}, zeroed[1 << 19];
int main(void) { filled[0x40008] = zeroed[0x40010] = 1; }`))
	testenv.Run(t, dir, "gcc", "-o", "touch", "touch.c")
	testenv.Run(t, dir, "perf", "record", "-q", "-N", "-e", "page-faults:u", "-c", "1", "-d", "-o", "perf.data", "./touch")
	text := reportText(t, "-q", "-i", filepath.Join(dir, "perf.data"), "-F", "symbol,symbol_daddr,dso_daddr")
	for _, want := range []string{"[.] main [.] filled+0x40008 touch", "[.] main [.] zeroed+0x40010 anon"} {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), want) {
			t.Errorf("no row %q in:\n%s", want, text)
		}
	}
}
