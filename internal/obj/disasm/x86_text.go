package disasm

import (
	"strconv"
	"strings"

	"golang.org/x/arch/x86/x86asm"
)

func (d x86) text(in *Instruction, inst *x86asm.Inst, _ x86Encoding) string {
	text := x86asm.GNUSyntax(*inst, in.Address, nil)
	if d.syntax == Intel {
		text = x86asm.IntelSyntax(*inst, in.Address, nil)
	}
	mnemonic, operands, _ := strings.Cut(text, " ")
	if in.HasTarget {
		mnemonic, operands = strings.ToLower(inst.Op.String()), strconv.FormatUint(in.Target, 16)
	}
	return padded(mnemonic, operands)
}
