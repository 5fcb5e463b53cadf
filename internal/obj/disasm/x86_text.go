package disasm

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/arch/x86/x86asm"
)

func (d x86) text(in *Instruction, inst *x86asm.Inst, enc x86Encoding) string {
	if string(in.Bytes) == "\x66\x90" {
		inst.Op, inst.Args = x86asm.XCHG, x86asm.Args{x86asm.AX, x86asm.AX}
		clear(inst.Prefix[:])
	}
	predicate := takePredicate(inst)
	prefixes, mnemonic, theirs := splitX86(x86asm.GNUSyntax(*inst, in.Address, nil))
	prefixes = respellPrefixes(prefixes, in, inst)
	switch {
	case predicate != "":
		mnemonic = predicate
	case mnemonic == "int3":
		return prefixes + mnemonic
	case inst.Op == x86asm.MOV && d.bits == 64 && (isAbsoluteMove(inst) && inst.AddrSize == 64 || inst.Opcode>>24&^7 == 0xb8 && inst.DataSize == 64):
		mnemonic = "movabs"
	case d.syntax == Intel:
		mnemonic = intelMnemonic(inst.Op)
	default:
		mnemonic = attMnemonic(mnemonic, inst, enc)
	}
	if in.HasTarget {
		return padded(prefixes+mnemonic, strconv.FormatUint(in.Target, 16))
	}
	rounding := ""
	if inst.SAE && (inst.Op == x86asm.VCVTPS2PD || inst.Op == x86asm.VCVTSS2SD) { // exact, so they have no rounding mode
		rounding = "{sae}"
	} else if inst.SAE {
		rounding, _, _ = strings.Cut(theirs, ",")
	}
	operands := x86Operands{inst, enc, d.syntax}.list(rounding)
	if d.syntax == ATT && strings.HasPrefix(theirs, "*") {
		operands = "*" + operands
	}
	return padded(prefixes+mnemonic, operands)
}

func splitX86(text string) (prefixes, mnemonic, operands string) {
	for {
		word, rest, _ := strings.Cut(text, " ")
		if rest == "" || !isPrefixName(word) {
			return prefixes, word, rest
		}
		prefixes, text = prefixes+word+" ", rest
	}
}

func isPrefixName(word string) bool {
	switch word {
	case "lock", "rep", "repn", "repne", "bnd", "xacquire", "xrelease", "cs", "ds", "es", "fs", "gs", "ss",
		"data16", "data32", "addr16", "addr32", "addr64":
		return true
	}
	return strings.HasPrefix(word, "rex")
}

// respellPrefixes goes from the objdump that x86asm imitates to today's.
func respellPrefixes(prefixes string, in *Instruction, inst *x86asm.Inst) string {
	prefixes = strings.ReplaceAll(strings.ReplaceAll(prefixes, "repn ", "repnz "), "data32", "data16")
	if stem, _, _ := stringOperation(inst.Op); stem == "" || stem == "cmps" || stem == "scas" {
		prefixes = strings.ReplaceAll(prefixes, "rep ", "repz ")
	}
	has := func(prefix x86asm.Prefix) bool {
		return slices.ContainsFunc(inst.Prefix[:], func(p x86asm.Prefix) bool { return p&0xff == prefix })
	}
	switch {
	case (in.Flow == Jump || in.Flow == Call) && !in.HasTarget && has(x86asm.PrefixDS):
		return strings.ReplaceAll(prefixes, "ds ", "") + "notrack "
	case inst.Op == x86asm.NOP && inst.Mode == 64 && has(x86asm.PrefixCS) && !strings.Contains(prefixes, "cs "):
		return prefixes + "cs "
	}
	return prefixes
}

func intelMnemonic(op x86asm.Op) string {
	if stem, _, ok := stringOperation(op); ok {
		return stem
	}
	name := strings.ToLower(strings.TrimSuffix(op.String(), "_XMM"))
	if op == x86asm.PUSHFQ || op == x86asm.POPFQ || op == x86asm.PUSHFD || op == x86asm.POPFD {
		return name[:len(name)-1]
	}
	return name
}

var attNames = map[x86asm.Op]string{
	x86asm.CBW: "cbtw", x86asm.CWDE: "cwtl", x86asm.CDQE: "cltq", x86asm.CWD: "cwtd", x86asm.CDQ: "cltd", x86asm.CQO: "cqto",
}

// attMnemonic mends x86asm's by objdump's rule: a size suffix only where neither operands nor mode tell the size.
func attMnemonic(theirs string, inst *x86asm.Inst, enc x86Encoding) string {
	plain := intelMnemonic(inst.Op)
	switch inst.Op {
	case x86asm.CALL, x86asm.JMP, x86asm.RET, x86asm.LEAVE, x86asm.ENTER, x86asm.PUSH, x86asm.POP, x86asm.XBEGIN:
		if inst.DataSize != 16 {
			return plain
		}
	case x86asm.ANDN, x86asm.BEXTR, x86asm.BLSI, x86asm.BLSMSK, x86asm.BLSR, x86asm.BZHI, x86asm.MULX, x86asm.PDEP, x86asm.PEXT,
		x86asm.RORX, x86asm.SARX, x86asm.SHLX, x86asm.SHRX,
		x86asm.PREFETCHNTA, x86asm.PREFETCHT0, x86asm.PREFETCHT1, x86asm.PREFETCHT2, x86asm.PREFETCHW, x86asm.CLFLUSH, x86asm.CMPXCHG16B:
		return plain
	case x86asm.PUSHFQ, x86asm.POPFQ, x86asm.PUSHFD, x86asm.POPFD:
		return plain
	case x86asm.MOVSXD:
		if inst.DataSize == 64 {
			return "movslq"
		}
	case x86asm.CRC32:
		if !hasMemory(inst) {
			return plain
		}
	case x86asm.CVTSI2SS, x86asm.CVTSI2SD, x86asm.VCVTSI2SS, x86asm.VCVTSI2SD, x86asm.VCVTUSI2SS, x86asm.VCVTUSI2SD:
		switch {
		case !hasMemory(inst) || inst.Mode != 64:
			return plain
		case inst.MemBytes == 8:
			return plain + "q"
		}
		return plain + "l"
	case x86asm.FILD, x86asm.FIST, x86asm.FISTP, x86asm.FISTTP, x86asm.FIADD, x86asm.FISUB, x86asm.FISUBR,
		x86asm.FIMUL, x86asm.FIDIV, x86asm.FIDIVR, x86asm.FICOM, x86asm.FICOMP:
		if inst.MemBytes == 2 {
			return plain + "s"
		}
	case x86asm.VCVTPD2PS, x86asm.VCVTPD2DQ, x86asm.VCVTTPD2DQ, x86asm.VCVTPD2UDQ, x86asm.VCVTTPD2UDQ, x86asm.VCVTQQ2PS, x86asm.VCVTUQQ2PS:
		if hasMemory(inst) && !inst.Broadcast && enc.width < 64 {
			return plain + [...]string{"x", "y"}[enc.width/32]
		}
		return plain
	}
	return cmp.Or(attNames[inst.Op], theirs)
}

func hasMemory(inst *x86asm.Inst) bool {
	return slices.ContainsFunc(inst.Args[:], func(a x86asm.Arg) bool { _, ok := a.(x86asm.Mem); return ok })
}

var (
	floatPredicates = [...]string{
		"eq", "lt", "le", "unord", "neq", "nlt", "nle", "ord", "eq_uq", "nge", "ngt", "false", "neq_oq", "ge", "gt", "true",
		"eq_os", "lt_oq", "le_oq", "unord_s", "neq_us", "nlt_uq", "nle_uq", "ord_s", "eq_us", "nge_uq", "ngt_uq", "false_os", "neq_os", "ge_oq", "gt_oq", "true_us",
	}
	integerPredicates = [...]string{"eq", "lt", "le", "", "neq", "nlt", "nle"}
	productHalves     = [...]string{0x00: "lqlq", 0x01: "hqlq", 0x10: "lqhq", 0x11: "hqhq"}
)

// takePredicate removes an immediate that objdump spells as part of the mnemonic, and returns that mnemonic.
func takePredicate(inst *x86asm.Inst) string {
	var names []string
	name, stem := strings.ToLower(strings.TrimSuffix(inst.Op.String(), "_XMM")), "cmp"
	switch inst.Op {
	case x86asm.CMPPS, x86asm.CMPPD, x86asm.CMPSS, x86asm.CMPSD_XMM:
		names = floatPredicates[:8]
	case x86asm.VCMPPS, x86asm.VCMPPD, x86asm.VCMPSS, x86asm.VCMPSD:
		names = floatPredicates[:]
	case x86asm.VPCMPB, x86asm.VPCMPW, x86asm.VPCMPD, x86asm.VPCMPQ, x86asm.VPCMPUB, x86asm.VPCMPUW, x86asm.VPCMPUD, x86asm.VPCMPUQ:
		names = integerPredicates[:]
	case x86asm.PCLMULQDQ, x86asm.VPCLMULQDQ:
		names, name, stem = productHalves[:], strings.Replace(name, "qdq", "dq", 1), "mul"
	default:
		return ""
	}
	for i, arg := range inst.Args {
		if imm, ok := arg.(x86asm.Imm); ok && uint64(imm) < uint64(len(names)) && names[imm] != "" {
			inst.Args[i] = nil
			return strings.Replace(name, stem, stem+names[imm], 1)
		}
	}
	return ""
}
