package disasm

import (
	"encoding/binary"
	"strconv"
	"strings"
)

// findPageOffsets gives Data to each add, load or store that completes an address
// begun by adrp. It follows a register only through straight code that doesn't name it.
func findPageOffsets(list []Instruction) {
	targets := make(map[uint64]bool)
	for _, in := range list {
		if in.HasTarget {
			targets[in.Target] = true
		}
	}
	pages := make(map[uint32]uint64) // by register
	for i := range list {
		in := &list[i]
		if targets[in.Address] || in.Undecoded || in.Flow != Next && in.Flow != ConditionalJump {
			clear(pages)
		}
		if in.Undecoded {
			continue
		}
		word := binary.LittleEndian.Uint32(in.Bytes)
		if offset, ok := pageOffset(word); ok {
			if page, ok := pages[word>>5&31]; ok {
				in.Data, in.HasData = page+offset, true
			}
			delete(pages, word&31)
			continue
		}
		for register := range pages {
			if namesRegister(in.Text, register) {
				delete(pages, register)
			}
		}
		if word&0x9f000000 == 0x90000000 && word&31 != 31 { // adrp
			distance := int64(int32(word>>5<<13|word>>29&3<<11)) << 1
			pages[word&31] = in.Address&^0xfff + uint64(distance)
		}
	}
}

// pageOffset returns what an instruction adds to its base register, if it has one of the forms that follow adrp.
func pageOffset(word uint32) (uint64, bool) {
	offset := uint64(word >> 10 & 0xfff)
	switch {
	case word&0xffc00000 == 0x91000000: // add
		return offset, true
	case word&0xff800000 == 0x3d800000: // a load or store of 128 bits
		return offset << 4, true
	case word&0x3b000000 == 0x39000000: // of any other size
		return offset << (word >> 30), true
	}
	return 0, false
}

func namesRegister(text string, register uint32) bool {
	number := strconv.Itoa(int(register))
	for operand := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("\t ,[]!", r) }) {
		if (operand[0] == 'x' || operand[0] == 'w') && operand[1:] == number {
			return true
		}
	}
	return false
}
