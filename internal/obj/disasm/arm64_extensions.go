package disasm

import (
	"cmp"
	"fmt"
	"strconv"
)

// decodeExtension returns the text of the instructions that compilers emit and arm64asm lacks:
// the atomics of LSE, pointer authentication, branch target marks and SVE's counts.
// For any other it returns "".
func decodeExtension(word uint32) (string, Flow) {
	switch word {
	case 0xd503233f:
		return "paciasp", Next
	case 0xd503237f:
		return "pacibsp", Next
	case 0xd50323bf:
		return "autiasp", Next
	case 0xd50323ff:
		return "autibsp", Next
	case 0xd50320ff:
		return "xpaclri", Next
	case 0xd65f0bff:
		return "retaa", Return
	case 0xd65f0fff:
		return "retab", Return
	case 0xd503241f, 0xd503245f, 0xd503249f, 0xd50324df:
		return "bti" + [...]string{"", "\tc", "\tj", "\tjc"}[word>>6&3], Next
	}
	if word>>16 == 0 {
		return fmt.Sprintf("udf\t#%d", word), Next
	}
	return cmp.Or(decodeAtomic(word), decodeElementCount(word)), Next
}

// decodeElementCount knows the SVE instructions with which a loop counts the elements of a whole vector.
func decodeElementCount(word uint32) string {
	size, times := word>>22&3, ""
	if factor := word>>16&15 + 1; factor > 1 {
		times = fmt.Sprintf(", all, mul #%d", factor)
	}
	if word&0xff3ffff0 == 0x2518e3e0 {
		return fmt.Sprintf("ptrue\tp%d.%c", word&15, "bhsd"[size])
	}
	var name string
	switch word & 0xff30ffe0 {
	case 0x0420e3e0:
		name = "cnt"
	case 0x0430e3e0:
		name = "inc"
	case 0x0430e7e0:
		name = "dec"
	default:
		return ""
	}
	return fmt.Sprintf("%s%c\t%s%s", name, "bhwd"[size], register(word&31, true), times)
}

func decodeAtomic(word uint32) string {
	size, s, t := word>>30, word>>16&31, word&31
	suffix, wide, memory := [...]string{"b", "h", "", ""}[size], size == 3, "[sp]"
	if base := word >> 5 & 31; base != 31 {
		memory = "[" + register(base, true) + "]"
	}
	ordering := func(acquire, release int) string {
		return [...]string{"", "a", "l", "al"}[word>>acquire&1|word>>release&1<<1]
	}
	pair := register(s, wide) + ", " + register(t, wide) + ", " + memory
	switch {
	case word&0x3fa07c00 == 0x08a07c00:
		return "cas" + ordering(22, 15) + suffix + "\t" + pair
	case word&0xbfa17c01 == 0x08207c00:
		wide = size == 1
		return fmt.Sprintf("casp%s\t%s, %s, %s, %s, %s", ordering(22, 15), register(s, wide), register(s+1, wide), register(t, wide), register(t+1, wide), memory)
	case word&0x3f20fc00 == 0x38208000:
		return "swp" + ordering(23, 22) + suffix + "\t" + pair
	case word&0x3ffffc00 == 0x38bfc000:
		return "ldapr" + suffix + "\t" + register(t, wide) + ", " + memory
	case word&0x3f208c00 == 0x38200000:
		name := [...]string{"add", "clr", "eor", "set", "smax", "smin", "umax", "umin"}[word>>12&7] + ordering(23, 22) + suffix
		if t == 31 && word>>23&1 == 0 {
			return "st" + name + "\t" + register(s, wide) + ", " + memory
		}
		return "ld" + name + "\t" + pair
	}
	return ""
}

func register(number uint32, wide bool) string {
	name := "zr"
	if number != 31 {
		name = strconv.Itoa(int(number))
	}
	if wide {
		return "x" + name
	}
	return "w" + name
}
