package unwind_test

import (
	"encoding/binary"
	"fmt"

	"github.com/perfrep/perfrep/unwind"
)

// jit is a process whose only code was made at run time. For a mapped file, Find
// would also return its Table, from NewTable, and the offset in it.
type jit struct{ start, end unwind.Address }

func (j jit) Find(pc unwind.Address) unwind.Region {
	return unwind.Region{Executable: j.start <= pc && pc < j.end}
}

func ExampleWalker_Walk() {
	const rbp, rsp, rip = 6, 7, 16
	regs := unwind.NewRegisters(unwind.AMD64)
	regs.Set(rip, 0x1010)
	regs.Set(rsp, 0x7000)
	regs.Set(rbp, 0x7000)

	stack := &unwind.Snapshot{Base: regs.SP()}
	for _, word := range []uint64{0x7010, 0x1234, 0, 0x1567} { // two frame records
		stack.Data = binary.LittleEndian.AppendUint64(stack.Data, word)
	}

	var walker unwind.Walker
	frames, end := walker.Walk(nil, &regs, stack, jit{0x1000, 0x2000}, 32)
	for _, frame := range frames {
		fmt.Printf("%#x %t\n", frame.PC, frame.Return)
	}
	fmt.Println("complete:", end == unwind.Complete)
	// Output:
	// 0x1010 false
	// 0x1234 true
	// 0x1567 true
	// complete: true
}
