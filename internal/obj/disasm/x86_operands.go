package disasm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/arch/x86/x86asm"
)

// x86Operands writes an instruction's operands. x86asm's own way is not objdump's in either syntax.
type x86Operands struct {
	*x86asm.Inst
	enc    x86Encoding
	syntax Syntax
}

// list takes the rounding mode as it is written, or "".
func (o x86Operands) list(rounding string) string {
	var list []string
	for i, arg := range o.Args {
		switch arg := arg.(type) {
		case x86asm.Reg:
			if i != 1 || !o.enc.masked {
				list = append(list, o.register(arg))
			} else if list[0] += "{" + o.register(arg) + "}"; o.Zeroing {
				list[0] += "{z}"
			}
		case x86asm.Mem:
			list = append(list, o.memory(arg))
		case x86asm.Imm:
			if byOne := o.Opcode>>24&^1 == 0xd0; !byOne {
				list = append(list, o.immediate(arg))
			} else if o.syntax == Intel {
				list = append(list, "1")
			}
		}
	}
	if o.syntax == Intel {
		return strings.Join(list, ",") + rounding
	}
	if rounding != "" {
		at := len(list)
		if strings.HasPrefix(list[at-1], "$") {
			at--
		}
		list = slices.Insert(list, at, rounding)
	}
	if o.Op != x86asm.ENTER && o.Op != x86asm.BOUND && o.Op != x86asm.LCALL && o.Op != x86asm.LJMP {
		slices.Reverse(list)
	}
	return strings.Join(list, ",")
}

func (o x86Operands) register(reg x86asm.Reg) string {
	_, name, _ := strings.Cut(x86asm.GNUSyntax(x86asm.Inst{Op: x86asm.INC, Args: x86asm.Args{reg}}, 0, nil), "%")
	if reg == x86asm.F0 && o.Args[1] == nil {
		name = "st(0)"
	}
	if o.syntax == Intel {
		return name
	}
	return "%" + name
}

// immediate writes a negative number as the bits that the operation sees.
func (o x86Operands) immediate(value x86asm.Imm) string {
	bits := cmp.Or(o.DataSize, o.Mode)
	switch reg, isRegister := o.Args[0].(x86asm.Reg); {
	case isRegister && reg <= x86asm.R15B, !isRegister && o.MemBytes == 1:
		bits = 8
	case o.Op == x86asm.PUSH && bits != 16:
		bits = o.Mode
	}
	if o.syntax == Intel {
		return fmt.Sprintf("%#x", truncate(uint64(value), bits))
	}
	return fmt.Sprintf("$%#x", truncate(uint64(value), bits))
}

func truncate(value uint64, bits int) uint64 { return value & (^uint64(0) >> (64 - bits)) }

func (o x86Operands) memory(mem x86asm.Mem) string {
	absolute, size, copies := mem.Base == 0 && mem.Index == 0, "", ""
	if o.syntax == Intel {
		if size = o.size(); absolute {
			mem.Segment = cmp.Or(mem.Segment, x86asm.DS)
		}
	} else if o.Broadcast {
		copies = fmt.Sprintf("{1to%d}", o.copies())
	}
	segment := ""
	if mem.Segment != 0 {
		segment = o.register(mem.Segment) + ":"
	}
	if absolute {
		return fmt.Sprintf("%s%s%#x%s", size, segment, truncate(uint64(mem.Disp), o.Mode), copies)
	}
	var base, index, displacement string
	if mem.Base != 0 {
		base = o.register(mem.Base)
	}
	if mem.Disp != 0 || o.encodesDisplacement(mem) {
		displacement = fmt.Sprintf("%+#x", mem.Disp)
	}
	if o.syntax == Intel {
		if mem.Index != 0 {
			index = fmt.Sprintf("+%s*%d", o.register(mem.Index), mem.Scale)
		}
		return size + segment + "[" + strings.TrimPrefix(base+index, "+") + displacement + "]"
	}
	if mem.Index != 0 {
		index = fmt.Sprintf(",%s,%d", o.register(mem.Index), mem.Scale)
	}
	return segment + strings.TrimPrefix(displacement, "+") + "(" + base + index + ")" + copies
}

// encodesDisplacement is true where a displacement of 0 takes up bytes, by need or as padding.
func (o x86Operands) encodesDisplacement(mem x86asm.Mem) bool {
	switch mem.Base {
	case 0, x86asm.RIP, x86asm.RBP, x86asm.EBP, x86asm.R13, x86asm.R13L:
		return true
	}
	return o.Op == x86asm.NOP && o.Opcode>>8&0xc0 != 0
}

var intelSizes = [...]string{1: "BYTE", 2: "WORD", 4: "DWORD", 6: "FWORD", 8: "QWORD", 10: "TBYTE", 16: "XMMWORD", 32: "YMMWORD", 64: "ZMMWORD"}

func (o x86Operands) size() string {
	bytes := o.MemBytes
	if _, size, ok := stringOperation(o.Op); ok {
		bytes = size
	} else if name := o.Op.String(); strings.Contains(name, "GATHER") || strings.Contains(name, "SCATTER") {
		if bytes = 4; strings.HasSuffix(name, "Q") || strings.HasSuffix(name, "PD") { // of one element
			bytes = 8
		}
	}
	switch {
	case bytes >= len(intelSizes) || intelSizes[bytes] == "":
		return ""
	case o.Broadcast:
		return intelSizes[bytes] + " BCST "
	}
	return intelSizes[bytes] + " PTR "
}

// stringOperation splits a name such as STOSQ into its stem and the size of its element.
func stringOperation(op x86asm.Op) (stem string, size int, ok bool) {
	name := op.String()
	if len(name) != 5 || !slices.Contains([]string{"MOVS", "STOS", "LODS", "SCAS", "CMPS"}, name[:4]) {
		return "", 0, false
	}
	i := strings.IndexByte("BWDQ", name[4])
	return strings.ToLower(name[:4]), 1 << max(i, 0), i >= 0
}

// copies returns how many times a broadcast element is repeated.
func (o x86Operands) copies() int {
	copies := o.enc.width / max(o.MemBytes, 1)
	from, to, _ := strings.Cut(o.Op.String(), "2")
	if strings.HasPrefix(from, "VCVT") && o.MemBytes == 4 && (to == "PD" || strings.HasSuffix(to, "QQ")) {
		copies /= 2 // each becomes twice as wide
	}
	return copies
}
