package dwarf

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"github.com/perfrep/perfrep/internal/addr"
	"github.com/perfrep/perfrep/internal/dev/property"
	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/internal/obj/elffile"
)

// Package resolve compares the answers with llvm-symbolizer's. These tests are
// about input that no compiler makes.

const source = `
volatile int sink;
namespace n { static inline void inner(int i) { if (sink) sink = i; } }
int main(int i, char **) { n::inner(i); n::inner(sink); }
`

// compile returns the folder that has the "prog" that a command makes of source.
func compile(t testing.TB, command string) string {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the compilers here do not make ELF files")
	}
	dir, words := t.TempDir(), strings.Fields(command)
	if err := os.WriteFile(filepath.Join(dir, "prog.cc"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	testenv.Run(t, dir, words[0], append(words[1:], "-O2", "-g", "prog.cc", "-o", "prog")...)
	return dir
}

func read(t testing.TB, dir, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// askAll asks about the first addresses of each stretch of code, and counts the inlined calls.
func askAll(d *Data) (inlined int) {
	for _, start := range d.code.starts[:min(len(d.code.starts), 8)] {
		for address := range addr.ELF(400) {
			d.LineAt(addr.ELF(start) + address)
			for c := d.CallAt(addr.ELF(start) + address); c != nil; c = c.Caller {
				if c.Site(); c.Name() != "" && c.Caller != nil {
					inlined++
				}
			}
		}
	}
	return inlined
}

func askImages(main, linked []byte) int {
	f, err := elffile.Parse(main)
	if err != nil {
		return 0
	}
	d := New(f, func(_ Link, accept func([]byte) bool) { accept(linked) })
	d.OpenLinks()
	return askAll(d)
}

func FuzzImages(f *testing.F) {
	add := func(main, linked []byte) {
		if askImages(main, linked) == 0 {
			f.Error("a seed has no inlined calls")
		}
		f.Add(main, linked)
	}
	const small = " -nostdlib -static -Wl,-e,main,-z,noseparate-code,-z,norelro"
	add(read(f, compile(f, "g++ -gz"+small), "prog"), nil)
	dir := compile(f, "g++ -gsplit-dwarf -gdwarf-5"+small)
	add(read(f, dir, "prog"), read(f, dir, "prog.dwo"))
	dir = compile(f, "g++ -gsplit-dwarf -gdwarf-4"+small)
	testenv.Run(f, dir, "dwp", "-e", "prog")
	add(read(f, dir, "prog"), read(f, dir, "prog.dwo"))
	add(read(f, dir, "prog"), read(f, dir, "prog.dwp"))
	f.Fuzz(func(_ *testing.T, main, linked []byte) { askImages(main, linked) })
}

// fromSections returns Data for bare sections, with code from 0x1000 on.
func fromSections(info, abbrev, line, ranges, indexed []byte) *Data {
	d := New(&elffile.File{ByteOrder: binary.LittleEndian}, nil)
	d.code = flatten([]span{{0x1000, 0x2000, 0}})
	s := elffile.Inflated
	d.main = &file{data: d, order: binary.LittleEndian, budget: new(atomic.Int64), sections: sections{
		info: s(info), abbrev: s(abbrev), line: s(line), ranges: s(ranges), rangeLists: s(ranges),
		str: s(abbrev), lineStr: s(abbrev), strOffsets: s(indexed), addresses: s(indexed),
	}}
	d.main.budget.Store(baseBudget)
	return d
}

func FuzzSections(f *testing.F) {
	for _, command := range []string{"g++ -gdwarf-4", "g++ -gdwarf-5", "clang++"} {
		image, err := elffile.Parse(read(f, compile(f, command), "prog"))
		if err != nil {
			f.Fatal(err)
		}
		s := New(image, nil).main
		f.Add(s.info.All(), s.abbrev.All(), s.line.All(), slices.Concat(s.ranges.All(), s.rangeLists.All()), s.addresses.All())
	}
	f.Fuzz(func(_ *testing.T, info, abbrev, line, ranges, indexed []byte) {
		askAll(fromSections(info, abbrev, line, ranges, indexed))
	})
}

func TestEndlessNestingAndCircularReferences(t *testing.T) {
	const lowPC, highPC, origin, name = 0x11, 0x12, 0x31, 0x03
	shape := []byte{1, lowPC, byte(formAddr), highPC, byte(formData1), name, byte(formString), origin, byte(formRef1), 0, 0}
	var abbrev []byte
	for code, tag := range []byte{0x11, 0x2e, 0x1d} { // unit, subprogram, inlined subroutine
		abbrev = append(append(abbrev, byte(code+1), tag), shape...)
	}
	const headerSize, entrySize = 11, 9
	entry := func(code byte) string { // each has the subprogram as its origin
		return string([]byte{code, 0, 0x10, 0, 0, 1, 'f', 0, headerSize + entrySize})
	}
	body := "\x04\x00\x00\x00\x00\x00\x04" + entry(1) + entry(2) + strings.Repeat(entry(3), 10*maxDepth)
	info := append(binary.LittleEndian.AppendUint32(nil, uint32(len(body))), body...)
	depth := 0
	for c := fromSections(info, abbrev, nil, nil, nil).CallAt(0x1000); c != nil; c = c.Caller {
		if depth++; c.Name() != "f" {
			t.Fatalf("a call is named %q", c.Name())
		}
	}
	if depth != maxDepth {
		t.Errorf("got %d calls, want %d", depth, maxDepth)
	}
}

func TestSharedListsAndNamesUseUpTheBudget(t *testing.T) {
	const name, ranges, count = 0x03, 0x55, 5000
	abbrev := []byte{
		1, 0x11, 1, ranges, byte(formData1), 0, 0,
		2, 0x2e, 0, ranges, byte(formData1), 0, 0,
		3, 0x2e, 0, 0x11, byte(formAddr), 0x12, byte(formData1), name, byte(formStrp), 0, 0,
		0,
	}
	list := bytes.Repeat([]byte{0, 0x10, 0, 0x20}, count) // all the code, again and again
	var named []byte
	for i := range uint16(400) {
		named = binary.LittleEndian.AppendUint16(append(named, 3), 0x1000+i)
		named = append(named, 1, byte(len(abbrev)), 0, 0, 0)
	}
	abbrev = append(abbrev, strings.Repeat("f", 1<<20)+"\x00"...) // which fromSections also takes for the strings
	// Without the budget each would take over 400 MB.
	for _, entries := range []string{strings.Repeat("\x02\x00", count), string(named)} {
		body := "\x04\x00\x00\x00\x00\x00\x02" + "\x01\x00" + entries
		d := fromSections(append(binary.LittleEndian.AppendUint32(nil, uint32(len(body))), body...), abbrev, nil, list, nil)
		testenv.AllocatesAtMost(t, 200<<20, func() { askAll(d) })
		if !d.main.exhausted() {
			t.Error("the budget was enough")
		}
	}
}

func TestUnitsThatShareAPackagesRowUseUpTheBudget(t *testing.T) {
	const size = 1 << 14 // of empty units, which cost nothing to turn down
	p := &dwpFile{file: fromSections(make([]byte, size), nil, nil, nil, nil).main, rows: map[uint64]uint64{0: 1}, columns: 1, count: 1}
	p.table, _ = binary.Append(nil, binary.LittleEndian, []uint32{sectionInfo, 0, size})
	for range baseBudget/size + 1 {
		p.splitUnit(new(unit))
	}
	testenv.AllocatesAtMost(t, size, func() { p.splitUnit(new(unit)) })
}

func TestFlattenAgreesWithALinearSearch(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		const limit = 40
		spans := rapid.SliceOf(rapid.Custom(func(t *rapid.T) span {
			address := rapid.Uint64Range(0, limit)
			return span{address.Draw(t, "low"), address.Draw(t, "high"), rapid.Int32Range(0, 20).Draw(t, "index")}
		})).Draw(t, "spans")
		m := flatten(spans)
		for address := range uint64(limit + 1) {
			want := int32(nowhere)
			for _, s := range spans {
				if s.low <= address && address < s.high {
					want = max(want, s.index)
				}
			}
			if got := m.at(address); got != want {
				t.Fatalf("at(%d) = %d, want %d", address, got, want)
			}
		}
	})
}

func BenchmarkCallAt(b *testing.B) {
	image, err := elffile.Parse(read(b, compile(b, "g++"), "prog"))
	if err != nil {
		b.Fatal(err)
	}
	d, address := New(image, nil), image.Section(".text").Addr // GCC puts main first
	b.ReportAllocs()
	for b.Loop() {
		if c := d.CallAt(address); c == nil || c.Name() == "" {
			b.Fatal("no call")
		}
	}
}
