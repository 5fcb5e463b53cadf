package disasm

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/arch/arm64/arm64asm"
)

type arm64 struct{}

func (arm64) Decode(code []byte, address uint64) ([]Instruction, error) {
	list := make([]Instruction, 0, len(code)/4+1)
	for ; len(code) >= 4; code, address = code[4:], address+4 {
		list = append(list, decodeARM64(code[:4], address))
	}
	if len(code) > 0 {
		list = append(list, undecoded(code, address))
	}
	findPageOffsets(list)
	return list, nil
}

func decodeARM64(code []byte, address uint64) Instruction {
	in, word := Instruction{Address: address, Bytes: code}, binary.LittleEndian.Uint32(code)
	if in.Text, in.Flow = decodeExtension(word); in.Text != "" {
		return in
	}
	inst, err := arm64asm.Decode(code)
	if err != nil {
		in.Text, in.Undecoded = fmt.Sprintf(".inst\t0x%08x", word), true
		return in
	}
	in.Flow = arm64Flow(inst)
	mnemonic, operands, _ := strings.Cut(strings.TrimSpace(arm64asm.GNUSyntax(inst)), " ")
	for _, arg := range inst.Args {
		distance, ok := arg.(arm64asm.PCRel)
		if !ok {
			continue
		}
		to := address + uint64(distance)
		switch {
		case in.Flow != Next:
			in.Target, in.HasTarget = to, true
		case inst.Op == arm64asm.ADRP:
			to &^= 0xfff
		default:
			in.Data, in.HasData = to, true
		}
		operands = strings.TrimSuffix(operands, distance.String()) + strconv.FormatUint(to, 16)
	}
	in.Text = respellARM64(mnemonic, operands)
	return in
}

func arm64Flow(inst arm64asm.Inst) Flow {
	switch inst.Op {
	case arm64asm.B:
		if _, ok := inst.Args[0].(arm64asm.Cond); ok {
			return ConditionalJump
		}
		return Jump
	case arm64asm.BR:
		return Jump
	case arm64asm.CBZ, arm64asm.CBNZ, arm64asm.TBZ, arm64asm.TBNZ:
		return ConditionalJump
	case arm64asm.BL, arm64asm.BLR:
		return Call
	case arm64asm.RET, arm64asm.ERET:
		return Return
	}
	return Next
}
