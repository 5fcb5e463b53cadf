package disasm

import (
	"strings"
	"sync"
)

var arm64Spelling = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(
		", #0, mul vl]", "]", ", ", ", ", ",", ", ", "{ ", "{", " }", "}",
		"s3_3_c13_c0_2", "tpidr_el0", "s3_0_c13_c0_4", "tpidr_el1", "s3_0_c4_c1_0", "sp_el0", "s3_3_c4_c2_1", "daif",
		"s3_3_c4_c4_0", "fpcr", "s3_3_c4_c4_1", "fpsr", "s3_3_c4_c2_0", "nzcv", "s3_3_c14_c0_2", "cntvct_el0",
	)
})

// respellARM64 gives arm64asm's text objdump's spacing, names of system registers and aliases for SVE.
func respellARM64(mnemonic, operands string) string {
	if operands == "" {
		return mnemonic
	}
	operands = arm64Spelling().Replace(operands)
	if operands[0] == 'z' || operands[0] == 'p' {
		switch list := strings.Split(operands, ", "); {
		case mnemonic == "dup" || mnemonic == "cpy":
			mnemonic = "mov"
		case mnemonic == "fdup" || mnemonic == "fcpy":
			mnemonic = "fmov"
		case mnemonic == "orr" && len(list) == 3 && list[1] == list[2]:
			mnemonic, operands = "mov", list[0]+", "+list[1]
		case mnemonic == "and" && len(list) == 4 && list[2] == list[3] && operands[0] == 'p':
			mnemonic, operands = "mov", strings.Join(list[:3], ", ")
		case mnemonic == "sel" && len(list) == 4 && list[0] == list[3]:
			mnemonic, operands = "mov", list[0]+", "+list[1]+"/m, "+list[2]
		}
	}
	return mnemonic + "\t" + operands
}
