package unwind

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"
)

const jitCode = "\x48\x83\xec\x18\xff\xd1\x48\x83\xc4\x18\xc3" // sub $24,%rsp; call *%rcx; add $24,%rsp; ret

// jitDump has jitCode twice, and only the first has an unwinding record.
func jitDump(headerFirst bool) (data []byte) {
	put := func(fields ...any) {
		for _, field := range fields {
			data, _ = binary.Append(data, binary.LittleEndian, field)
		}
	}
	header, toCode := append([]byte{1, 0x1b, 3, 0x3b}, make([]byte, 16)...), int32(-16-32)
	put([]uint32{0x4A695444, 1, 40, 62, 0, 7}, []uint64{0, 0})
	put([]uint32{4, 16 + 24 + 68}, []uint64{0, 68, 20, 68})
	if headerFirst {
		put(header)
		header, toCode = nil, toCode-20
	}
	put([]uint32{20, 0}, []byte("\x01zR\x00\x01\x78\x10\x01\x1b\x0c\x07\x08\x90\x01\x00\x00"))
	put([]uint32{20, 28}, toCode, uint32(len(jitCode)), []byte("\x00\x44\x0e\x20\x46\x0e\x08\x00"), header)
	for index := range uint64(2) {
		put([]uint32{0, uint32(16 + 40 + 2 + len(jitCode))}, []uint64{0, 7, 0, 0, uint64(len(jitCode)), index}, []byte("f\x00"+jitCode))
	}
	return data
}

// jitProcess has a dump mapped where other tests have JIT code.
type jitProcess struct {
	*process
	dump *Table
}

func (p jitProcess) Find(pc Address) Region {
	if pc&^0xffff == compiled {
		return Region{Table: p.dump, Offset: Offset(pc - compiled), Executable: true}
	}
	return p.process.Find(pc)
}

func TestJITDumpRules(t *testing.T) {
	native := newProcess(t)
	for _, headerFirst := range []bool{false, true} {
		data := jitDump(headerFirst)
		table, err := NewJITTable(data)
		check(t, err)
		described, bare := compiled+uint64(bytes.Index(data, []byte(jitCode))), compiled+uint64(bytes.LastIndex(data, []byte(jitCode)))
		regs, dump := thread(bare+4, map[int]uint64{amd64BP: stack}, words{0, described + 6, 0, 0, 0, outer + back})
		frames, end := new(Walker).Walk(nil, regs, dump, jitProcess{native, table}, 0)
		if want := []Frame{{Address(bare + 4), false}, {Address(described + 6), true}, {outer + back, true}}; !slices.Equal(frames, want) || end != Complete {
			t.Errorf("header first is %t: got %#v, %v", headerFirst, frames, end)
		}
	}
}

func FuzzJITDumpRules(f *testing.F) {
	f.Add(jitDump(false))
	f.Add(jitDump(true))
	f.Fuzz(func(t *testing.T, data []byte) {
		table, err := NewJITTable(data)
		if err != nil {
			return
		}
		regs, dump := thread(compiled+uint64(table.jit[0].Start), nil, make(words, 8))
		if frames, _ := new(Walker).Walk(nil, regs, dump, jitProcess{&process{table: table}, table}, 100); len(frames) == 0 || len(frames) > 100 {
			t.Errorf("%d frames", len(frames))
		}
	})
}
