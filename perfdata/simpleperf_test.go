package perfdata_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/perfdata"
)

// laidOut joins values: an int as 64 bits, a string with a NUL, and all else as it is.
func laidOut(values ...any) (b []byte) {
	for _, v := range values {
		switch v := v.(type) {
		case int:
			b = binary.LittleEndian.AppendUint64(b, uint64(v))
		case string:
			b = append(append(b, v...), 0)
		default:
			b, _ = binary.Append(b, binary.LittleEndian, v)
		}
	}
	return b
}

func laidRecord(kind uint32, values ...any) []byte {
	body := laidOut(values...)
	size := 8 + len(body)
	return laidOut(kind, uint16(size>>16), uint16(size), body)
}

func sizedEntry(values ...any) []byte {
	body := laidOut(values...)
	return laidOut(uint32(len(body)), body)
}

// simpleperfRecording lays out a file with one event, raw 0x11 in user space, whose samples hold an IP.
func simpleperfRecording(records []byte, features map[int][]byte) []byte {
	const headerSize, attrSize = 104, 80
	var bitmap [32]byte
	var index, sections []byte
	for _, bit := range slices.Sorted(maps.Keys(features)) {
		bitmap[bit/8] |= 1 << (bit % 8)
		index = laidOut(index, headerSize+attrSize+len(records)+16*len(features)+len(sections), len(features[bit]))
		sections = append(sections, features[bit]...)
	}
	return laidOut([]byte("PERFILE2"), headerSize, attrSize, headerSize, attrSize, headerSize+attrSize, len(records), 0, 0, bitmap,
		uint32(4), uint32(64), 0x11, 1, perfdata.SampleIP, 0, perfdata.FlagExcludeKernel, 0, 0, 0, 0,
		records, index, sections)
}

func readThrough(t *testing.T, file []byte) *perfdata.Reader {
	t.Helper()
	r, err := perfdata.NewReader(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	for err == nil {
		_, err = r.Next()
	}
	if !errors.Is(err, io.EOF) {
		t.Fatal(err)
	}
	return r
}

var (
	laidSample = laidRecord(9, 0x7000)
	laidCode   = laidRecord(1, 0, 0x7000, 0x1000, 0x2000, "/f") // offset 0x2000 at 0x7000
	// laidModule is path "/f", type 1, min_vaddr 0x10, symbol {0x50, 8, "g"},
	// a field that is unknown, and kernel_module {0x40}.
	laidModule = []byte("\x0a\x02/f\x10\x01\x18\x10\x22\x07\x08\x50\x10\x08\x1a\x01g\x7d....\x3a\x02\x08\x40")
)

func TestEmbeddedSymbolsInEachForm(t *testing.T) {
	entry := func(kind uint32, minVaddr int, tail ...any) map[int][]byte {
		return map[int][]byte{128: sizedEntry("/f", kind, minVaddr, uint32(1), 0x5050, uint32(8), "g", laidOut(tail...))}
	}
	symfile := laidRecord(10, 0, 0x5050, 8, 0x123, 0, 0, 0, uint32(0x4005), uint32(0), "/f")
	for name, test := range map[string]struct {
		records  []byte
		features map[int][]byte
		start    uint64
	}{
		"ELF":                      {laidCode, entry(2, 0x5040, 0x1040), 0x1050},
		"ELF without its offset":   {laidCode, entry(2, 0x5000), 0x2050},
		"ELF with an unknown one":  {laidCode, entry(2, 0x5040, -1), 0x2050},
		"old JIT symfile":          {symfile, entry(2, 0), 0x5050},
		"dex":                      {laidCode, entry(3, 0, uint32(1), 0x28), 0x5050},
		"module":                   {nil, entry(1, 0x5000, 0x40), 0x90},
		"module without an offset": {nil, entry(1, 0), 0x5050},
		"module in FILE2":          {nil, map[int][]byte{132: sizedEntry(laidModule)}, 0x80},
		"records": {
			laidOut(laidCode, laidRecord(32770, 2, 7, 0x5000, "/f"), laidRecord(32771, 0x5050, 8, 7, "g")),
			map[int][]byte{11: laidOut(uint32(1), sizedEntry("/bin/simpleperf"))}, 0x2050,
		},
	} {
		r := readThrough(t, simpleperfRecording(laidOut(laidSample, test.records), test.features))
		want := []perfdata.EmbeddedFile{{Path: "/f", Symbols: []perfdata.EmbeddedSymbol{{Name: "g", Start: test.start, Size: 8}}}}
		if diff := cmp.Diff(want, r.Header().Embedded); diff != "" || len(r.Damage()) > 0 {
			t.Errorf("%s: %v %s", name, r.Damage(), diff)
		}
	}
}

func TestEmbeddedKallsyms(t *testing.T) {
	for _, lines := range []int{1, 10000} {
		text := strings.Repeat("c0001000 T schedule\n", lines)
		records := laidRecord(32769, uint32(len(text)), text)
		if whole := records; len(whole) > 0xffff {
			records = nil
			for part := range slices.Chunk(whole, 0xffff-8) {
				records = laidOut(records, laidRecord(32772, part))
			}
			records = laidOut(records, laidRecord(32773))
		}
		r := readThrough(t, simpleperfRecording(laidOut(records, laidSample), nil))
		if got := r.Header().Kallsyms; string(got) != text || len(r.Damage()) > 0 {
			t.Errorf("got %d of %d bytes, and %v", len(got), len(text), r.Damage())
		}
	}
}

func TestSimpleperfEventNames(t *testing.T) {
	meta := laidOut("clockid", "perf", "event_type_info", "cpu-clock,1,0\nraw-cpu-cycles,4,17\n,\n")
	r := readThrough(t, simpleperfRecording(laidSample, map[int][]byte{129: meta}))
	if got := r.Header().Events[0].Name; got != "raw-cpu-cycles:u" {
		t.Errorf("got %q", got)
	}
}

func TestDamagedEmbeddedSymbolsSpareTheRest(t *testing.T) {
	for bit, sound := range map[int][]byte{
		128: sizedEntry("/f", uint32(2), 0, uint32(1), 0x50, uint32(8), "g", 0),
		132: sizedEntry(laidModule),
	} {
		file := simpleperfRecording(laidSample, map[int][]byte{bit: laidOut(sound, sound)})
		for cut := 1; cut <= len(sound); cut++ {
			if r := readThrough(t, file[:len(file)-cut]); len(r.Header().Embedded) != 1 || len(r.Damage()) != 1 {
				t.Errorf("feature %d less %d bytes: got %v, and %v", bit, cut, r.Header().Embedded, r.Damage())
			}
			garbled := bytes.Clone(file)
			garbled[len(file)-cut] = 0xff
			if r := readThrough(t, garbled); len(r.Header().Embedded) == 0 {
				t.Errorf("feature %d: a flaw in its second entry lost the first", bit)
			}
		}
	}
}
