package binread

import (
	"bytes"
	"encoding/binary"
	"testing"
)

// The examples are those of DWARF 5, section 7.6.
func TestLEB128(t *testing.T) {
	for data, want := range map[string]uint64{"\x02": 2, "\x7f": 127, "\x80\x01": 128, "\xb9\x64": 12857} {
		if r := (Reader{Data: []byte(data)}); r.ULEB() != want || r.Len() != 0 || r.Bad {
			t.Errorf("%x isn't read as %d", data, want)
		}
	}
	for data, want := range map[string]int64{"\x7e": -2, "\xff\x00": 127, "\x81\x7f": -127, "\x80\x7f": -128, "\xff\x7e": -129} {
		if r := (Reader{Data: []byte(data)}); r.SLEB() != want || r.Len() != 0 || r.Bad {
			t.Errorf("%x isn't read as %d", data, want)
		}
	}
}

func TestPaddingOfLEB128IsBounded(t *testing.T) {
	padded := append(bytes.Repeat([]byte{0x80}, maxLEB), 0)
	padded[1] = 0x85
	if r := (Reader{Data: padded[1:]}); r.ULEB() != 5 || r.Bad {
		t.Error("the longest number is refused")
	}
	if r := (Reader{Data: padded}); r.ULEB() != 0 || !r.Bad {
		t.Error("a longer number is accepted")
	}
}

func TestIntegersInBothOrders(t *testing.T) {
	data := []byte{1, 2, 0xfe, 4, 5, 6, 7, 8, 9, 10}
	little, big := New(data, 0, binary.LittleEndian), New(data, 7, binary.BigEndian)
	if a, b := little.Int(3), big.Uint(3); a != 0xfe0201-1<<24 || b != 0x08090a {
		t.Errorf("got %#x and %#x", a, b)
	}
}

func TestReadingPastTheEndIsBad(t *testing.T) {
	for name, read := range map[string]func(*Reader){
		"Uint": func(r *Reader) { r.Uint(8) }, "ULEB": func(r *Reader) { r.ULEB() }, "CString": func(r *Reader) { r.CString() },
		"Bytes": func(r *Reader) { r.Bytes(1 << 63) }, "Seek": func(r *Reader) { r.Seek(6) }, "Unit": func(r *Reader) { r.Unit() },
	} {
		r := &Reader{Data: []byte{0x80, 0x80, 0x80, 0x80, 0x80}}
		if read(r); !r.Bad || r.Len() != 0 {
			t.Errorf("%s left %+v", name, r)
		}
	}
}
