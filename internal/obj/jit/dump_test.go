package jit

import (
	"encoding/binary"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// sampleDump has two loads that are out of order, debug information, and a move.
func sampleDump(order binary.ByteOrder, opened uint64) []byte {
	var data []byte
	put := func(fields ...any) {
		for _, field := range fields {
			data, _ = binary.Append(data, order, field)
		}
	}
	put([]uint32{0x4A695444, 1, 40, 62, 0, 7}, []uint64{opened, 0})
	put([]uint32{0, 16 + 40 + 2 + 4}, uint64(200), []uint32{7, 7}, []uint64{0x1000, 0x1000, 4, 11}, []byte("f\x00code"))
	put([]uint32{2, 24}, uint64(201), uint64(0))
	put([]uint32{0, 16 + 40 + 4 + 2}, uint64(150), []uint32{7, 8}, []uint64{0x2000, 0x2000, 2, 12}, []byte("g h\x00co"))
	put([]uint32{1, 16 + 48}, uint64(300), []uint32{7, 7}, []uint64{0x3000, 0x1000, 0x3000, 4, 11})
	return data
}

func TestParseDump(t *testing.T) {
	want := &Dump{
		Opened:    100,
		Functions: []Function{symbol("f", 98, 102), symbol("g h", 186, 188)},
		Loads:     []Load{{150, 0x2000, 0x2002, 1}, {200, 0x1000, 0x1004, 0}, {300, 0x3000, 0x3004, 0}},
	}
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		got, err := ParseDump(sampleDump(order, 100))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%v: error %v, -want +got:\n%s", order, err, diff)
		}
	}
}

func TestDumpOpenedByTimeOfDay(t *testing.T) {
	opened := time.Date(2024, 5, 6, 7, 8, 9, 0, time.UTC)
	got, err := ParseDump(sampleDump(binary.LittleEndian, uint64(opened.UnixMicro())))
	if err != nil || got.Opened != 0 || !got.OpenedWall.Equal(opened) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestCutDumpKeepsWholeRecords(t *testing.T) {
	data := sampleDump(binary.LittleEndian, 100)
	var want int
	for size := range len(data) + 1 {
		if size == 102 || size == 188 || size == len(data) {
			want++
		}
		got, err := ParseDump(data[:size])
		if (err != nil) != (size < headerSize) || err == nil && len(got.Loads) != want {
			t.Errorf("%d bytes: got %+v, %v; want %d loads", size, got, err, want)
		}
	}
}

func FuzzParseDump(f *testing.F) {
	f.Add(sampleDump(binary.LittleEndian, 100))
	f.Add(sampleDump(binary.BigEndian, 0))
	f.Fuzz(func(t *testing.T, data []byte) {
		dump, err := ParseDump(data)
		if err != nil {
			return
		}
		for _, load := range dump.Loads {
			code := dump.Functions[load.Function]
			if uint64(code.End) > uint64(len(data)) || load.End <= load.Start || uint64(load.End-load.Start) != uint64(code.End-code.Start) {
				t.Fatalf("%+v is a load of %+v, in a file of %d bytes", load, code, len(data))
			}
		}
	})
}

func TestDumpTellsWhereItBreaks(t *testing.T) {
	whole := sampleDump(binary.LittleEndian, 100)
	if padded, err := ParseDump(append(whole, make([]byte, 100)...)); err != nil || padded.Damage != nil {
		t.Errorf("with room for more records: %v, %+v", err, padded)
	}
	const want = "the record at byte 102 of 120 is broken or cut short"
	if cut, err := ParseDump(whole[:120]); err != nil || len(cut.Functions) != 1 || cut.Damage == nil || cut.Damage.Error() != want {
		t.Errorf("cut: %v, %+v", err, cut)
	}
}
