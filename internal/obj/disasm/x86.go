package disasm

import (
	"slices"
	"strings"

	"golang.org/x/arch/x86/x86asm"
)

type x86 struct {
	bits   int
	syntax Syntax
}

func (d x86) Decode(code []byte, address uint64) ([]Instruction, error) {
	list := make([]Instruction, 0, len(code)/4)
	for len(code) > 0 {
		in := d.first(code, address)
		list = append(list, in)
		code, address = code[len(in.Bytes):], address+uint64(len(in.Bytes))
	}
	return list, nil
}

func (d x86) first(code []byte, address uint64) Instruction {
	code = code[:min(len(code), maxX86Length)]
	if name, length := d.withoutOperands(code); length > 0 {
		return Instruction{Address: address, Bytes: code[:length], Text: name}
	}
	// x86asm reads past the end of a cut instruction, so it gets zeros to read there.
	var room [2 * maxX86Length]byte
	copy(room[:], code)
	enc := readX86Encoding(room[:], d.bits)
	skipped := 0
	if enc.vector && enc.prefixes == 1 && enc.segment != 0 { // which x86asm refuses
		skipped = 1
	}
	inst, err := x86asm.Decode(room[skipped:], d.bits)
	inst.Len += skipped
	if err != nil || inst.Op == 0 || enc.extended || ignoresOpcodePrefix(&inst) || inst.Len > len(code) || enc.length != 0 && enc.length != inst.Len {
		return undecoded(code[:min(max(enc.length, 1), len(code))], address)
	}
	if enc.vector {
		d.mendVector(&inst, enc)
	}
	in := Instruction{Address: address, Bytes: code[:inst.Len], Flow: x86Flow(inst.Op)}
	d.findAddresses(&in, &inst)
	in.Text = d.text(&in, &inst, enc)
	return in
}

// ignoresOpcodePrefix is true where a prefix selects a newer instruction, such as clwb, and x86asm gives the old one.
func ignoresOpcodePrefix(inst *x86asm.Inst) bool {
	if opcode := inst.Opcode >> 16; opcode != 0x0fae && opcode != 0x0fc7 && opcode != 0x0f01 && opcode != 0x0f09 {
		return false
	}
	return slices.ContainsFunc(inst.Prefix[:], func(p x86asm.Prefix) bool {
		return p&0xff == x86asm.PrefixDataSize || p&x86asm.PrefixImplicit == 0 && (p&0xff == x86asm.PrefixREP || p&0xff == x86asm.PrefixREPN)
	})
}

// withoutOperands knows the instructions that x86asm lacks or misreads and that have one encoding.
func (d x86) withoutOperands(code []byte) (name string, length int) {
	for _, known := range [...]struct{ code, name string }{
		{"\xf3\x0f\x1e\xfa", "endbr64"}, {"\xf3\x0f\x1e\xfb", "endbr32"},
		{"\xc5\xf8\x77", "vzeroupper"}, {"\xc4\xe1\x78\x77", "vzeroupper"},
		{"\xc5\xfc\x77", "vzeroall"}, {"\xc4\xe1\x7c\x77", "vzeroall"},
		{"\x0f\x01\xca", "clac"}, {"\x0f\x01\xcb", "stac"}, {"\x0f\x01\xe8", "serialize"},
		{"\x0f\x01\xee", "rdpkru"}, {"\x0f\x01\xef", "wrpkru"},
		{"\x0f\x01\xc1", "vmcall"}, {"\x0f\x01\xd9", "vmmcall"},
	} {
		if n := len(known.code); len(code) >= n && string(code[:n]) == known.code {
			return known.name, n
		}
	}
	return "", 0
}

// mendVector corrects what x86asm makes of a VEX or EVEX instruction.
func (d x86) mendVector(inst *x86asm.Inst, enc x86Encoding) {
	inst.Mode = d.bits
	if inst.Op == x86asm.VMPSADBW && inst.Prefix[0].IsEVEX() {
		inst.Op = x86asm.VDBPSADBW
	}
	clear(inst.Prefix[:]) // the payload would be taken for segment prefixes
	for i, arg := range inst.Args {
		if mem, ok := arg.(x86asm.Mem); ok {
			if mem.Segment = enc.segment; d.bits == 64 && enc.noBase {
				mem.Base = x86asm.RIP
			}
			inst.Args[i] = mem
		}
	}
}

func (d x86) findAddresses(in *Instruction, inst *x86asm.Inst) {
	next := in.Address + uint64(inst.Len)
	for i, arg := range inst.Args {
		switch arg := arg.(type) {
		case x86asm.Rel:
			in.Target, in.HasTarget = truncate(next+uint64(arg), d.bits), true
		case x86asm.Mem:
			if !isAbsoluteMove(inst) { // x86asm leaves the sign out of 32 bits
				arg.Disp = int64(int32(arg.Disp))
				inst.Args[i] = arg
			}
			switch {
			case arg.Segment == x86asm.FS || arg.Segment == x86asm.GS: // an offset into a thread's or a CPU's data
			case arg.Base == x86asm.RIP:
				in.Data, in.HasData = next+uint64(arg.Disp), true
			case arg.Base == 0 && arg.Index == 0:
				in.Data, in.HasData = truncate(uint64(arg.Disp), d.bits), true
			}
		}
	}
}

// isAbsoluteMove is true of the moves whose address is as wide as a register.
func isAbsoluteMove(inst *x86asm.Inst) bool { return inst.Opcode>>24&^3 == 0xa0 }

func x86Flow(op x86asm.Op) Flow {
	switch op {
	case x86asm.JMP, x86asm.LJMP:
		return Jump
	case x86asm.CALL, x86asm.LCALL:
		return Call
	case x86asm.RET, x86asm.LRET, x86asm.IRET, x86asm.IRETD, x86asm.IRETQ, x86asm.SYSRET, x86asm.SYSEXIT:
		return Return
	case x86asm.LOOP, x86asm.LOOPE, x86asm.LOOPNE, x86asm.XBEGIN:
		return ConditionalJump
	}
	if strings.HasPrefix(op.String(), "J") {
		return ConditionalJump
	}
	return Next
}
