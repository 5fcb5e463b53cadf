package cfi

import (
	"bytes"

	"github.com/perfrep/perfrep/internal/addr"
	"github.com/perfrep/perfrep/internal/obj/binread"
)

// A CIE is what the descriptions of many functions have in common.
type CIE struct {
	CodeAlign     uint64
	DataAlign     int64
	ReturnAddress uint64 // the number of the column that holds it
	Signal        bool   // the frame is that of a signal handler's return
	Instructions  binread.Reader

	encoding  encoding // of the addresses in FDEs
	augmented bool
}

// An FDE describes how to unwind one function, or one part of it.
type FDE struct {
	CIE          CIE
	Start, End   addr.ELF
	Instructions binread.Reader

	section *section
}

// An encoding is a DW_EH_PE value: a number's format, and what it is relative to.
type encoding uint8

const (
	formatWord  encoding = 0x00
	formatULEB  encoding = 0x01
	formatU2    encoding = 0x02
	formatU4    encoding = 0x03
	formatU8    encoding = 0x04
	formatSLEB  encoding = 0x09
	formatS2    encoding = 0x0a
	formatS4    encoding = 0x0b
	formatS8    encoding = 0x0c
	formatMask  encoding = 0x0f
	fromItself  encoding = 0x10
	fromSection encoding = 0x30 // in .eh_frame_hdr
	fromMask    encoding = 0x70
	omitted     encoding = 0xff
)

// pointer reads an encoded address.
func (s *section) pointer(r *binread.Reader, e encoding) addr.ELF {
	var base addr.ELF
	switch e & fromMask {
	case 0:
	case fromItself:
		base = s.address + addr.ELF(r.Pos)
	case fromSection:
		base = s.address
	default:
		r.Fail()
	}
	return (base + addr.ELF(s.number(r, e))) & (1<<(8*s.wordSize) - 1)
}

func (s *section) number(r *binread.Reader, e encoding) uint64 {
	switch format := e & formatMask; format {
	case formatWord:
		return r.Uint(s.wordSize)
	case formatULEB:
		return r.ULEB()
	case formatSLEB:
		return uint64(r.SLEB())
	case formatU2, formatU4, formatU8:
		return r.Uint(2 << (format - formatU2))
	case formatS2, formatS4, formatS8:
		return uint64(r.Int(2 << (format - formatS2)))
	}
	r.Fail()
	return 0
}

// entry reads the start of the entry at r, and moves r past it. For an FDE it
// returns the offset of its CIE.
func (s *section) entry(r *binread.Reader) (body binread.Reader, cie uint64, isCIE bool) {
	body, offsetSize := r.Unit()
	if s.forDebugger {
		id := body.Int(offsetSize)
		return body, uint64(id) & (1<<(8*offsetSize) - 1), id == -1
	}
	at := uint64(body.Pos)
	back := body.Uint(4)
	return body, at - back, back == 0
}

// maxAugmentation is longer than all the known letters together.
const maxAugmentation = 16

func (s *section) readCIE(offset uint64) (c CIE, ok bool) {
	outer := s.reader(offset)
	r, _, isCIE := s.entry(&outer)
	version := r.U8()
	letters, _, ended := bytes.Cut(r.Data[r.Pos:min(r.Pos+maxAugmentation, len(r.Data))], []byte{0})
	r.Bytes(uint64(len(letters) + 1))
	if version >= 4 {
		r.Bytes(2) // the sizes of an address and of a segment selector
	}
	c.CodeAlign, c.DataAlign = r.ULEB(), r.SLEB()
	if version == 1 {
		c.ReturnAddress = uint64(r.U8())
	} else {
		c.ReturnAddress = r.ULEB()
	}
	letters, c.augmented = bytes.CutPrefix(letters, []byte("z"))
	data := r
	if c.augmented {
		data.Data, data.Pos = r.Bytes(r.ULEB()), 0
	}
	understood := s.readAugmentation(&c, letters, &data)
	c.Instructions = r
	return c, isCIE && ended && understood && !r.Bad && !data.Bad
}

func (s *section) readAugmentation(c *CIE, letters []byte, data *binread.Reader) (understood bool) {
	for _, letter := range letters {
		switch letter {
		case 'R':
			c.encoding = encoding(data.U8())
		case 'P': // the personality routine
			s.number(data, encoding(data.U8()))
		case 'L': // the encoding of exception tables
			data.U8()
		case 'S':
			c.Signal = true
		case 'B', 'G': // arm64's second signing key, and its memory tags
		default:
			return c.augmented // the data's length lets the rest be skipped
		}
	}
	return true
}

func (s *section) readFDE(offset uint64) (f FDE, ok bool) {
	outer := s.reader(offset)
	r, cie, isCIE := s.entry(&outer)
	if f.CIE, ok = s.readCIE(cie); isCIE || !ok {
		return FDE{}, false
	}
	f.section, f.Start = s, s.pointer(&r, f.CIE.encoding)
	f.End = f.Start + addr.ELF(s.number(&r, f.CIE.encoding))
	if f.CIE.augmented {
		r.Bytes(r.ULEB())
	}
	f.Instructions = r
	return f, !r.Bad && f.Start < f.End
}
