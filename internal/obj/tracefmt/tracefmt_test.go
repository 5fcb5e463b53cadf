package tracefmt_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/internal/obj/tracefmt"
	"github.com/perfrep/perfrep/perfdata"
)

const declarations = `format:
	field:unsigned short common_type;	offset:0;	size:2;	signed:0;
	field:unsigned char common_flags;	offset:2;	size:1;	signed:0;
	field:unsigned char common_preempt_count;	offset:3;	size:1;	signed:0;
	field:int common_pid;	offset:4;	size:4;	signed:1;

	field:char comm[8];	offset:8;	size:8;	signed:0;
	field:int error;	offset:16;	size:4;	signed:1;
	field:unsigned int flags;	offset:20;	size:4;	signed:0;
	field:const char * what;	offset:24;	size:8;	signed:0;
	field:u16 pair[2];	offset:32;	size:4;	signed:0;
	field:__u8 ip[4];	offset:36;	size:4;	signed:0;
	field:__data_loc char[] path;	offset:40;	size:4;	signed:0;
	field:__rel_loc char[] name;	offset:44;	size:4;	signed:0;

`

const (
	allFields = "comm=sh error=-2 flags=21 what=0xffff1010 pair=ARRAY[01, 00, 02, 00] ip=ARRAY[7f, 00, 00, 01] path=/bin/sh name=sh"
	failed    = "[FAILED TO PARSE] " + allFields
)

// rawData holds the values of allFields.
func rawData(order binary.ByteOrder, id int) []byte {
	var raw bytes.Buffer
	for _, value := range []any{
		uint16(id), uint16(0), int32(7), []byte("sh\x00junk\x00"), int32(-2), uint32(21), uint64(0xffff1010),
		[]uint16{1, 2}, []byte{127, 0, 0, 1}, uint32(8<<16 | 48), uint32(3<<16 | 5), []byte("/bin/sh\x00\x00\x00\x00\x00"),
	} {
		_ = binary.Write(&raw, order, value)
	}
	return raw.Bytes()
}

// tracingData describes a tracepoint for each print format, with IDs from 1.
func tracingData(order binary.AppendByteOrder, printFormats ...string) []byte {
	data := append([]byte("\x17\x08\x44tracing0.6\x00"), order.AppendUint16(nil, 1)[1], 8)
	data = order.AppendUint32(data, 4096)
	file := func(label, text string) {
		data = append(order.AppendUint64(append(data, label...), uint64(len(text))), text...)
	}
	file("header_page\x00", "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"+
		"\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n")
	file("header_event\x00", "")
	data = order.AppendUint32(order.AppendUint32(data, 0), 1)
	data = order.AppendUint32(append(data, "test\x00"...), uint32(len(printFormats)))
	for i, format := range printFormats {
		file("", fmt.Sprintf("name: e%d\nID: %[1]d\n%sprint fmt: %s\n", i+1, declarations, format))
	}
	const constants = "0xffff1010 : \"a constant\"\n"
	data = order.AppendUint32(order.AppendUint32(data, 0), uint32(len(constants)))
	return order.AppendUint64(append(data, constants...), 0)
}

func compile(t *testing.T, order binary.AppendByteOrder, printFormat string) *tracefmt.Event {
	t.Helper()
	formats, err := tracefmt.Parse(tracingData(order, printFormat))
	must(t, err)
	formats.KernelSymbol = func(address uint64) (string, uint64) {
		if address < 0xffff1000 {
			return "", 0
		}
		return "schedule", 0xffff1000
	}
	return formats.Event(1)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var commonFormats = []string{
	`"%s|%-6s|%6s|%.1s|%.*s", REC->comm, REC->comm, REC->comm, REC->comm, 4, __get_str(path)`,
	`"%d %u %x %hhu %05d %-4d| %#x %#o %03o %X 100%%", REC->error, REC->error, REC->error, REC->error, REC->error, REC->flags, REC->flags, REC->flags, REC->flags, REC->error`,
	`"\"%s\" " "%s", __get_rel_str(name), REC->what`,
	`"%p %p", REC->what, (void *)0`,
	`"%d:%d %lu", ((unsigned int) ((REC->flags) >> 2)), ((unsigned int) ((REC->flags) & ((1U << 2) - 1))), REC->flags * 3 + 1`,
	`"%s", __print_flags(REC->flags, "|", { 1, "A" }, { 2, "B" }, { ((gfp_t)(1UL << 2)), "C" })`,
	`"%s %s", __print_symbolic(REC->flags, { 1, "A" }, { 21, "B" }), __print_symbolic(REC->flags, { UNKNOWN, "A" })`,
	`"%s%s", REC->flags & 2 ? "two" : "", REC->flags ? __print_flags(REC->flags & 1, "", { 1, "A" }) : "none"`,
	`"%u %u %d", REC->pair[0], REC->pair[1], __get_dynamic_array_len(path)`,
	`"%s %s %pI4", __print_hex(REC->ip, 4), __print_hex_str(REC->ip, 2), REC->ip`,
	`"%s", not_a_macro(REC->flags)`,
}

func TestAgreesWithPerfScript(t *testing.T) {
	perf := testenv.Tool(t, "perf")
	data := tracingData(binary.LittleEndian, commonFormats...)
	header := &perfdata.Header{}
	for i := range uint64(len(commonFormats)) {
		header.Events = append(header.Events, &perfdata.Event{
			Name: fmt.Sprint("test:e", i+1), Type: 2, Config: i + 1, IDs: []uint64{i + 1},
			SampleFields: perfdata.SampleIdentifier | perfdata.SampleTID | perfdata.SampleRaw,
		})
	}
	file, err := os.Create(filepath.Join(t.TempDir(), "perf.data"))
	must(t, err)
	w, err := perfdata.NewWriter(file, header)
	must(t, err)
	must(t, w.WriteTracingData(data))
	for i := range commonFormats {
		must(t, w.Write(&perfdata.Sample{Event: i, ID: uint64(i + 1), Raw: rawData(binary.LittleEndian, i+1)}))
	}
	must(t, w.Close())
	must(t, file.Close())

	out, err := exec.CommandContext(t.Context(), perf, "script", "-F", "trace", "-i", file.Name()).Output()
	must(t, err)
	lines := strings.Split(strings.TrimSuffix(string(out), "\n"), "\n")
	if len(lines) != len(commonFormats) {
		t.Fatalf("perf printed:\n%s", out)
	}
	r, err := perfdata.Open(file.Name())
	must(t, err)
	defer r.Close()
	formats, err := tracefmt.Parse(r.Header().TracingData)
	must(t, err)
	for i, want := range lines {
		if got := formats.Event(uint64(i+1)).AppendText(nil, rawData(binary.LittleEndian, i+1)); string(got) != want {
			t.Errorf("%s\n got %s\nwant %s", commonFormats[i], got, want)
		}
	}
}

// Here the reference is C and the kernel's macros, which perf 6.1 doesn't always follow.
func TestAppendText(t *testing.T) {
	for format, want := range map[string]string{
		`"%d %d %ld", REC->error < 0, REC->error < 0U, REC->error / 2`:         "1 0 -1",
		`"%d %d", 1 + 2 * 3 - 4 - 1, REC->flags & (2 | 4 | 8)`:                 "2 4",
		`"%d %d %d", (u8)REC->error, (bool)REC->flags, sizeof(u16)`:            "254 1 2",
		`"%s", __print_symbolic(REC->error, { -2, "ENOENT" }, { })`:            "ENOENT",
		`"%ps %pS %pS", REC->what, (void *)REC->what, REC->flags`:              "schedule schedule+0x10 0x15",
		`"%s", __get_cpumask(ip)`:                                              "0-6,24",
		`"%d", REC->flags + UNKNOWN`:                                           failed,
		`"%d %d", REC->flags + 1`:                                              failed,
		`"%s", __print_array(REC->pair, 2, 2)`:                                 "{0x1,0x2}",
		`"%c", REC->flags ? 'y' : 'n'`:                                         "y",
		`"%pZ", REC->what`:                                                     failed,
		`"%d", REC->absent`:                                                    failed,
		`"%d", REC->pair[2]`:                                                   failed,
		`"%d", 1 / (REC->flags - 21)`:                                          failed,
		`"%s", __print_hex(REC->ip, 5)`:                                        failed,
		`"%d", ` + strings.Repeat("(", 1000) + "1" + strings.Repeat(")", 1000): failed,
	} {
		if got := compile(t, binary.LittleEndian, format).AppendText(nil, rawData(binary.LittleEndian, 1)); string(got) != want {
			t.Errorf("%.80s\n got %s\nwant %s", format, got, want)
		}
	}
}

func TestFieldsOfABigEndianMachine(t *testing.T) {
	event, raw := compile(t, binary.BigEndian, `"0x%04x %s", REC->flags, REC->what`), rawData(binary.BigEndian, 1)
	want := strings.NewReplacer("21", "0x0015", "0xffff1010", "a constant", "01, 00, 02, 00", "00, 01, 00, 02").Replace(allFields)
	if got := event.AppendFields(nil, raw); string(got) != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
	if n, ok := event.Field("error").Number(raw); !ok || int64(n) != -2 {
		t.Errorf("error is %d, %v", n, ok)
	}
	if _, ok := event.Field("error").Number(raw[:19]); ok {
		t.Error("a field that is cut short has a value")
	}
}

func TestPrintingDoesNotAllocate(t *testing.T) {
	b, raw := make([]byte, 0, 1024), rawData(binary.LittleEndian, 1)
	for _, format := range commonFormats {
		event := compile(t, binary.LittleEndian, format)
		if n := testing.AllocsPerRun(10, func() { event.AppendText(b, raw) }); n != 0 {
			t.Errorf("%s: %v allocations", format, n)
		}
	}
}

func FuzzFormats(f *testing.F) {
	for _, format := range commonFormats {
		f.Add(tracingData(binary.LittleEndian, format), format, rawData(binary.LittleEndian, 1))
	}
	f.Fuzz(func(t *testing.T, data []byte, format string, raw []byte) {
		for _, data := range [][]byte{data, tracingData(binary.LittleEndian, format)} {
			formats, _ := tracefmt.Parse(data)
			if event := formats.Event(1); event != nil {
				text := event.AppendFields(event.AppendText([]byte("kept"), raw), raw)
				if !bytes.HasPrefix(text, []byte("kept")) || len(text) > 2<<20 {
					t.Errorf("%d bytes: %.80q", len(text), text)
				}
			}
		}
	})
}

func TestKeyOfAnEventWithDots(t *testing.T) {
	if got, want := tracefmt.ParseKey("probe:f.part.0.size/raw"), (tracefmt.Key{Event: "probe:f.part.0", Field: "size", Raw: true}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
