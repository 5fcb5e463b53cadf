package script

import (
	"fmt"
	"math/bits"
	"strconv"
	"strings"

	"github.com/perfrep/perfrep/perfdata"
)

func (w *textWriter) appendRegisters(b []byte, s *perfdata.Sample, event *eventText) []byte {
	if event.fields.has(fieldIntrRegs) {
		b = appendRegisterSet(b, w.stream.Header().Arch, event.IntrRegs, s.IntrRegs, s.Intr32)
	}
	if event.fields.has(fieldUserRegs) {
		b = appendRegisterSet(b, w.stream.Header().Arch, event.UserRegs, s.UserRegs, s.User32)
	}
	return b
}

func appendRegisterSet(b []byte, arch string, mask uint64, values []uint64, is32 bool) []byte {
	switch {
	case len(values) == 0:
	case is32:
		b = append(b, " ABI:1 "...)
	default:
		b = append(b, " ABI:2 "...)
	}
	for _, value := range values {
		b = fmt.Appendf(b, "%5s:0x%x ", RegisterName(arch, bits.TrailingZeros64(mask)), value)
		mask &= mask - 1
	}
	return b
}

// The registers in the order of the kernel's asm/perf_regs.h.
var (
	x86Registers = [...]string{
		"AX", "BX", "CX", "DX", "SI", "DI", "BP", "SP", "IP", "FLAGS", "CS", "SS", "DS", "ES", "FS", "GS",
		"R8", "R9", "R10", "R11", "R12", "R13", "R14", "R15",
	}
	arm64Special = map[int]string{30: "lr", 31: "sp", 32: "pc", 46: "vg"}
)

// RegisterName gives a number where it knows no name.
func RegisterName(arch string, number int) string {
	switch x86 := arch == "x86_64" || strings.HasSuffix(arch, "86"); {
	case x86 && number < len(x86Registers):
		return x86Registers[number]
	case arch == "aarch64" && number < 30:
		return "x" + strconv.Itoa(number)
	case arch == "aarch64" && arm64Special[number] != "":
		return arm64Special[number]
	}
	return "#" + strconv.Itoa(number)
}
