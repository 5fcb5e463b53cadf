package perfdata

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

func smallHeader() *Header {
	return &Header{Hostname: "host", OSRelease: "6.1.0", Arch: "x86_64", Events: []*Event{{
		Name: "cpu-clock", Type: pmuSoftware, IDs: []uint64{7}, Period: 1000, Flags: FlagSampleIDAll,
		SampleFields: SampleIP | SampleTID | SampleTime | SamplePeriod,
	}}}
}

func smallRecords(samples int) []Record {
	records := []Record{&Comm{PID: 10, TID: 11, Name: "worker"}}
	for i := range samples {
		records = append(records, &Sample{
			Moment: Moment{Time: uint64(i+1) * 1e6}, Mode: ModeUser, IP: 0x1000 + Address(i), PID: 10, TID: 11, CPU: -1, Period: uint64(i + 5),
		})
		if i%100 == 99 {
			records = append(records, &Round{})
		}
	}
	return records
}

func scratch(t *testing.T) string { return filepath.Join(t.TempDir(), "perf.data") }

func readBytes(t *testing.T, data []byte) (*Reader, []Record) {
	t.Helper()
	r, err := NewReader(bytes.NewReader(data))
	must(t, err)
	defer r.Close()
	return r, readAll(t, r)
}

// describeSamples lists samples as perf script -F tid,time,period,ip does, sorted.
func describeSamples(records []Record) []string {
	var lines []string
	for _, record := range records {
		if s, ok := record.(*Sample); ok {
			lines = append(lines, fmt.Sprintf("%d %d.%09d: %d %x", s.TID, s.Time/1e9, s.Time%1e9, s.Period, uint64(s.IP)))
		}
	}
	slices.Sort(lines)
	return lines
}

func perfScript(t *testing.T, path string) []string {
	t.Helper()
	var lines []string
	for line := range strings.Lines(testenv.Run(t, "", "perf", "script", "-f", "--ns", "-G", "-F", "tid,time,period,ip", "-i", path)) {
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	slices.Sort(lines)
	return lines
}

func TestPerfReadsWhatWriterWrites(t *testing.T) {
	for name, form := range map[string]func(*Header){
		"file":            func(*Header) {},
		"pipe":            func(h *Header) { h.Pipe = true },
		"zstd":            func(h *Header) { h.ZstdLevel = 3 },
		"big-endian file": func(h *Header) { h.BigEndian = true },
	} {
		t.Run(name, func(t *testing.T) {
			h, records, path := smallHeader(), smallRecords(1000), scratch(t)
			form(h)
			writeFile(t, path, h, records)
			if diff := cmp.Diff(describeSamples(records), perfScript(t, path)); diff != "" {
				t.Errorf("-wrote +perf read:\n%s", diff)
			}
		})
	}
}

func TestReaderAgreesWithPerfScript(t *testing.T) {
	testenv.NeedPerfEvents(t)
	const busy = "i=0; while [ $i -lt 20000 ]; do i=$((i+1)); done"
	for _, options := range []string{"-g", "-z", "--threads", "--call-graph dwarf,512 --sample-cpu -d -R", "-e task-clock:u"} {
		t.Run(options, func(t *testing.T) {
			t.Parallel()
			path := scratch(t)
			args := slices.Concat([]string{"record", "-q", "-N", "-B", "--no-bpf-event", "-e", "cpu-clock:u", "-o", path}, strings.Fields(options), []string{"sh", "-c", busy})
			testenv.Run(t, "", "perf", args...)
			r, err := Open(path)
			must(t, err)
			defer r.Close()
			got := describeSamples(readAll(t, r))
			if diff := cmp.Diff(perfScript(t, path), got); diff != "" || len(got) == 0 || r.Damage() != nil {
				t.Errorf("%d samples, damage %v; -perf +ours:\n%s", len(got), r.Damage(), diff)
			}
		})
	}
}

func TestCorpusSampleCounts(t *testing.T) {
	dir := testenv.Corpus(t)
	index, err := os.ReadFile(filepath.Join(dir, "index.tsv"))
	must(t, err)
	for _, line := range strings.Split(strings.TrimSpace(string(index)), "\n")[1:] {
		columns := strings.Split(line, "\t")
		r, err := Open(filepath.Join(dir, columns[0]))
		must(t, err)
		if got := strconv.Itoa(len(describeSamples(readAll(t, r)))); got != columns[1] {
			t.Errorf("%s: %s samples, want %s (damage: %v)", columns[0], got, columns[1], r.Damage())
		}
		must(t, r.Close())
	}
}

// oldStyleFile lays out a recording by hand, with an attr and a header of the given sizes.
func oldStyleFile(order binary.AppendByteOrder, magic string, headerSize, attrSize int) []byte {
	words := func(b []byte, values ...int) []byte {
		for _, v := range values {
			b = order.AppendUint64(b, uint64(v))
		}
		return b
	}
	entry := attrSize + 16
	file := words([]byte(magic), headerSize, entry, headerSize, entry, headerSize+entry, 24, 0, 0)
	file = append(file, make([]byte, headerSize-len(file))...)
	attr := words(order.AppendUint32(order.AppendUint32(nil, pmuHardware), uint32(attrSize)), 1, 250, int(SampleIP|SampleTID))
	file = append(append(file, attr...), make([]byte, entry-len(attr))...)
	file = order.AppendUint16(order.AppendUint16(order.AppendUint32(file, uint32(TypeSample)), uint16(ModeUser)), 24)
	return order.AppendUint32(order.AppendUint32(words(file, 0x4005d0), 20), 21)
}

func TestHeadersOfEveryAge(t *testing.T) {
	want := []Record{&Sample{Mode: ModeUser, IP: 0x4005d0, PID: 20, TID: 21, CPU: -1, Period: 250}}
	for name, file := range map[string][]byte{
		"version 1":            oldStyleFile(binary.LittleEndian, "PERFFILE", 72, 64),
		"version 1 big-endian": oldStyleFile(binary.BigEndian, "PERFFILE", 104, 72),
		"big-endian":           oldStyleFile(binary.BigEndian, "2ELIFREP", 104, 96),
		"from the future":      oldStyleFile(binary.LittleEndian, "PERFILE2", 128, 400),
	} {
		r, got := readBytes(t, file)
		if diff := cmp.Diff(want, got, sameContent); diff != "" || r.Header().Events[0].Name != "instructions" {
			t.Errorf("%s: event %q, records (-want +got):\n%s", name, r.Header().Events[0].Name, diff)
		}
	}
}

func TestFeatureBitmapOfBigEndianLongs(t *testing.T) {
	want := []feature{featureBuildID, featureHostname, featureEventDesc, 33}
	low, high := []byte{0, 0, 0x10, 0x0c}, []byte{0, 0, 0, 2}
	for name, bitmap := range map[string][]byte{"32 bits": slices.Concat(low, high), "64 bits": slices.Concat(high, low)} {
		if got := featureBits(byteOrder{big: true}, bitmap); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

func TestDamagedFeatureCostsOnlyItself(t *testing.T) {
	data := writeFile(t, scratch(t), smallHeader(), smallRecords(3))
	binary.LittleEndian.PutUint32(data[bytes.Index(data, []byte("host"))-4:], 1<<31)
	r, records := readBytes(t, data)
	if h := r.Header(); h.Hostname != "" || h.Arch != "x86_64" || len(records) != 4 || r.Damage() != nil {
		t.Errorf("hostname %q, arch %q, %d records, damage %v", h.Hostname, h.Arch, len(records), r.Damage())
	}
}

func TestTracePayloadIsSkipped(t *testing.T) {
	h := smallHeader()
	h.Pipe = true
	data := writeFile(t, scratch(t), h, smallRecords(2))
	last := len(data) - 40
	payload := bytes.Repeat(data[last:], 60000) // longer than a block, and made of sound samples
	e := &encoder{}
	must(t, e.record(TypeAuxtrace, 0, func() { e.u64(uint64(len(payload)), 0, 0, 0, 0) }))
	r, records := readBytes(t, slices.Concat(data[:last], e.data, payload, data[last:]))
	if diff := cmp.Diff(smallRecords(2), records, sameContent); diff != "" || r.Damage() != nil {
		t.Errorf("damage %v; -want +got:\n%s", r.Damage(), diff)
	}
}

func TestCutRecordingKeepsItsWholeRecords(t *testing.T) {
	all := smallRecords(50)
	for _, pipe := range []bool{false, true} {
		h := smallHeader()
		h.Pipe = pipe
		data := writeFile(t, scratch(t), h, all)
		tenth := bytes.Index(data, binary.LittleEndian.AppendUint64(nil, 0x1000+9))
		r, records := readBytes(t, data[:tenth])
		if diff := cmp.Diff(all[:10], records, sameContent); diff != "" || r.Damage() == nil {
			t.Errorf("pipe %v: damage %v; -want +got:\n%s", pipe, r.Damage(), diff)
		}
	}
}

func TestOpenNamesTheCause(t *testing.T) {
	good := writeFile(t, scratch(t), smallHeader(), smallRecords(1))
	for want, data := range map[string][]byte{
		"an empty file":        nil,
		"not a perf recording": []byte("some text that is long enough"),
		"inside its header":    good[:50],
		"table of events":      good[:130],
	} {
		path := scratch(t)
		must(t, os.WriteFile(path, data, 0o600))
		if _, err := Open(path); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("got %v, want the path and %q", err, want)
		}
	}
	if _, err := Open(scratch(t)); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
}

func TestDerivedNames(t *testing.T) {
	for want, event := range map[string]Event{
		"cycles":                {},
		"cpu-clock:uh":          {Type: pmuSoftware, Flags: FlagExcludeKernel},
		"instructions:upp":      {Config: 1, Flags: FlagExcludeKernel | FlagExcludeHV | 2<<15},
		"L1-dcache-load-misses": {Type: pmuCache, Config: 1 << 16},
		"LLC-stores":            {Type: pmuCache, Config: 2 | 1<<8},
		"raw 0x1a8":             {Type: pmuRaw, Config: 0x1a8},
	} {
		if got := derivedName(&event, nil); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTracepointNames(t *testing.T) {
	const format = "name: sched_switch\nID: 316\nformat:\n"
	e := &encoder{data: []byte("\x17\x08\x44tracing0.6\x00\x00\x08\x00\x10\x00\x00")}
	for _, part := range []string{"header_page\x00", "header_event\x00"} {
		e.data = append(e.data, part...)
		e.u64(8, 0)
	}
	e.u32(0, 1)
	e.data = append(e.data, "sched\x00"...)
	e.u32(1)
	e.u64(uint64(len(format)))
	var r Reader
	r.keepTracingData(append(e.data, format...))
	if got := derivedName(&Event{Type: pmuTracepoint, Config: 316}, r.tracepoints); got != "sched:sched_switch" {
		t.Errorf("got %v", got)
	}
}
