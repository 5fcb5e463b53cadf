package unwind

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openTable(t testing.TB, path string) *Table {
	image, err := os.ReadFile(path)
	check(t, err)
	table, err := NewTable(image, nil)
	check(t, err)
	return table
}

// The address space of these tests. Functions are those of testdata/frames.s.
const (
	text = 0x10000

	outer = text + 64*(iota-1)
	ordinary
	byRBX
	realigned
	redZone
	inRegister
	spinning
	switching

	compiled = 0x20000 // JIT code
	missing  = 0x30000 // a file that isn't at hand
	stack    = 0x70000

	stop, back = 8, 13 // offsets in a function
)

type process struct {
	table *Table
	start Offset
}

func (p *process) Find(pc Address) Region {
	switch pc &^ 0xffff {
	case text:
		return Region{Table: p.table, Offset: p.start + Offset(pc-text), Executable: true}
	case compiled, missing:
		return Region{Executable: true, MissingFile: pc >= missing}
	}
	return Region{}
}

func newProcess(t testing.TB) *process {
	program := filepath.Join(t.TempDir(), "frames")
	testenv.Run(t, "testdata", "clang", "--target=x86_64-linux-gnu", "-fuse-ld=lld", "-nostdlib", "-static", "-s",
		"-Wl,--eh-frame-hdr", "frames.s", "-o", program)
	table := openTable(t, program)
	start, _ := table.file.Loads.Offset(table.entryPoint())
	return &process{table, start}
}

type words = []uint64

func thread(pc uint64, others map[int]uint64, dump words) (*Registers, *Snapshot) {
	regs := NewRegisters(AMD64)
	regs.Set(amd64PC, pc)
	regs.Set(amd64SP, stack)
	for number, value := range others {
		regs.Set(number, value)
	}
	data, _ := binary.Append(nil, binary.LittleEndian, dump) // words always encode
	return &regs, &Snapshot{stack, data}
}

func TestWalk(t *testing.T) {
	type regs = map[int]uint64
	code := newProcess(t)
	var w Walker
	for name, c := range map[string]struct {
		regs  regs
		dump  words
		limit int
		want  words // the first is where the thread stopped
		end   End
	}{
		"CFA from a restored register":             {nil, words{0, stack + 32, byRBX + back, 0, 0, outer + back}, 0, words{ordinary + stop, byRBX + back, outer + back}, Complete},
		"CFA from an expression":                   {regs{amd64BP: stack + 8}, words{stack + 24, 0, outer + back}, 0, words{realigned + stop, outer + back}, Complete},
		"an unreadable register that isn't needed": {nil, words{outer + back}, 0, words{redZone + stop, outer + back}, Complete},
		"an unreadable register that is":           {regs{amd64BX: stack}, words{byRBX + back, outer + back}, 0, words{redZone + stop, byRBX + back}, Unreadable},
		"return address in a register":             {regs{amd64DI: outer + back}, nil, 0, words{inRegister + stop, outer + back}, Complete},
		"dump cut short":                           {nil, words{0, 0, ordinary + back, 0}, 0, words{ordinary + stop, ordinary + back}, Unreadable},
		"zero return address":                      {nil, words{0, 0, 0}, 0, words{ordinary + stop}, Complete},
		"unmapped return address":                  {nil, words{0, 0, 77}, 0, words{ordinary + stop}, BadFrame},
		"limit":                                    {nil, words{0, 0, outer + back}, 1, words{ordinary + stop}, Limit},
		"limit just suffices":                      {nil, words{0, 0, outer + back}, 2, words{ordinary + stop, outer + back}, Complete},
		"endless expression":                       {nil, nil, 0, words{spinning + stop}, BadFrame},
		"loop":                                     {nil, words{stack + 16, switching + back, stack, switching + back}, 0, words{switching + stop, switching + back, switching + back, switching + back}, BadFrame},
		"through JIT code":                         {regs{amd64BP: stack + 8}, words{1, 0, ordinary + back, 0, 0, outer + back}, 0, words{compiled, ordinary + back, outer + back}, Complete},
		"through a missing file":                   {regs{amd64BP: stack}, words{0, outer + back}, 0, words{missing, outer + back}, Complete},
		"record that follows no call":              {regs{amd64BP: stack}, words{0, outer + 4}, 0, words{compiled}, NoRules},
		"record that points to itself":             {regs{amd64BP: stack}, words{stack, compiled + 9}, 0, words{compiled, compiled + 9}, NoRules},
		"rbp happens to be zero":                   {regs{amd64BP: 0}, nil, 0, words{missing}, MissingFile},
		"rbp points to the heap":                   {regs{amd64BP: 1 << 40}, nil, 0, words{missing}, MissingFile},
		"a frame that no dump could hold":          {regs{amd64BX: stack + 1<<17}, nil, 0, words{byRBX + stop}, OutOfReach},
		"a caller on another stack":                {regs{amd64BX: 1 << 40}, nil, 0, words{byRBX + stop}, OtherStack},
		"the bottom of a coroutine's stack":        {nil, words{0, 0, redZone}, 0, words{ordinary + stop, redZone}, Complete},
		"records past the dump":                    {regs{amd64BP: stack}, words{stack + 64, compiled + 9}, 0, words{compiled, compiled + 9}, Unreadable},
	} {
		regs, dump := thread(c.want[0], c.regs, c.dump)
		frames, end := w.Walk(nil, regs, dump, code, c.limit)
		if !slices.EqualFunc(frames, c.want, func(f Frame, pc uint64) bool { return f.PC == Address(pc) }) || end != c.end {
			t.Errorf("%s: got %#v, end %d; want %#x, end %d", name, frames, end, c.want, c.end)
		}
	}
}

func TestPerfRegisters(t *testing.T) {
	// AX BX CX DX SI DI BP SP IP FLAGS CS SS R8 ... R15, in DWARF's order below.
	r := PerfRegisters(AMD64, 0xff0fff, words{0, 3, 2, 1, 4, 5, 6, 7, 16, 99, 99, 99, 8, 9, 10, 11, 12, 13, 14, 15})
	for number := range 40 {
		if value, known := r.Get(number); known != (number <= 16) || known && value != uint64(number) {
			t.Errorf("register %d is %d, %t", number, value, known)
		}
	}
	if r := PerfRegisters(ARM64, 1<<46|3<<31, words{31, 32, 4}); r.SP() != 31 || r.PC() != 32 {
		t.Errorf("arm64: got sp %d, pc %d", r.SP(), r.PC())
	}
	r = PerfRegisters(0, 1, words{1})
	if _, end := new(Walker).Walk(nil, &r, nil, nil, 0); end != Unsupported {
		t.Errorf("an unknown architecture ends with %d", end)
	}
}

const deep = 32

func deepStack() (*Registers, *Snapshot) {
	return thread(ordinary+stop, nil, append(slices.Repeat(words{0, 0, ordinary + back}, deep-2), 0, 0, outer+back))
}

func TestCachedWalkDoesNotAllocate(t *testing.T) {
	code, frames := newProcess(t), make([]Frame, 0, deep)
	var w Walker
	deepRegs, deepDump := deepStack()
	regs, dump := thread(realigned+stop, map[int]uint64{amd64BP: stack + 8}, words{stack + 24, 0, outer + back})
	if n := testing.AllocsPerRun(5, func() {
		w.Walk(frames, deepRegs, deepDump, code, 0)
		w.Walk(frames, regs, dump, code, 0)
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestCacheGrowsAndStaysBounded(t *testing.T) {
	var c cache
	table := new(Table)
	for place := range uint64(maxEntries) {
		c.add(key{table, place}, rule{offset: int32(place)})
		if half := place / 2; place < maxEntries/2 && c.probe(key{table, half}).offset != int32(half) {
			t.Fatalf("rule %d is lost after %d", half, place)
		}
	}
	if len(c.entries) != maxEntries {
		t.Errorf("%d entries", len(c.entries))
	}
}

func BenchmarkWalk(b *testing.B) {
	code, frames := newProcess(b), make([]Frame, 0, deep)
	regs, dump := deepStack()
	var w Walker
	for b.Loop() {
		frames, _ = w.Walk(frames[:0], regs, dump, code, 0)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(frames)), "ns/frame")
}

func FuzzWalk(f *testing.F) {
	seed := newProcess(f)
	_, dump := deepStack()
	arm := bytes.Clone(seed.table.image)
	arm[18] = byte(arm64.machine)
	for pc := uint16(stop); pc < 600; pc += 64 {
		f.Add(seed.table.image, dump.Data, pc)
		f.Add(arm, dump.Data, pc)
	}
	f.Fuzz(func(t *testing.T, image, dump []byte, pc uint16) {
		table, err := NewTable(image, func() []byte { return image })
		if err != nil {
			return
		}
		table.ReturnInLinkRegister(Offset(pc))
		for _, arch := range []Arch{AMD64, ARM64} {
			regs := NewRegisters(arch)
			for number := range arm64PC {
				regs.Set(number, stack)
			}
			regs.Set(int(arch.isa().pc), text+uint64(pc))
			frames, _ := new(Walker).Walk(nil, &regs, &Snapshot{stack, dump}, &process{table, seed.start}, 100)
			if len(frames) == 0 || len(frames) > 100 {
				t.Fatalf("%d frames", len(frames))
			}
		}
	})
}
