package ptrace

import (
	"debug/elf"
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/perfrep/perfrep/unwind"
)

var errNot64Bit = errors.New("it is a 32-bit process, and only 64-bit ones can be unwound")

// The number of words in each kernel's NT_PRSTATUS register set.
const (
	amd64Words = 27 // struct user_regs_struct
	arm64Words = 34 // struct user_pt_regs: x0 to x30, sp and pc in DWARF's order, then pstate
)

// amd64Word gives the place in the set of rax, rdx, rcx, rbx, rsi, rdi, rbp, rsp,
// r8 to r15 and rip, which is DWARF's order.
var amd64Word = [...]int{10, 12, 11, 5, 13, 14, 4, 19, 9, 8, 7, 6, 3, 2, 1, 0, 16}

func readRegisters(tid int) (unwind.Registers, error) {
	arch, ok := unwind.ArchOf(runtime.GOARCH)
	if !ok {
		return unwind.Registers{}, fmt.Errorf("stacks can't be unwound on %s", runtime.GOARCH)
	}
	var words [max(amd64Words, arm64Words)]uint64
	set := unix.Iovec{Base: (*byte)(unsafe.Pointer(&words))}
	set.SetLen(int(unsafe.Sizeof(words)))
	if err := request(unix.PTRACE_GETREGSET, tid, uintptr(elf.NT_PRSTATUS), unsafe.Pointer(&set)); err != nil {
		return unwind.Registers{}, exitedOr(err)
	}
	return decodeRegisters(arch, words[:set.Len/8])
}

// decodeRegisters reads a register set, whose size gives a 32-bit thread away.
func decodeRegisters(arch unwind.Arch, words []uint64) (unwind.Registers, error) {
	regs := unwind.NewRegisters(arch)
	switch {
	case arch == unwind.AMD64 && len(words) == amd64Words:
		for number, word := range amd64Word {
			regs.Set(number, words[word])
		}
	case arch == unwind.ARM64 && len(words) == arm64Words:
		for number, value := range words[:arm64Words-1] {
			regs.Set(number, value)
		}
	default:
		return regs, errNot64Bit
	}
	return regs, nil
}
