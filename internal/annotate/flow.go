package annotate

import (
	"strings"

	"github.com/perfrep/perfrep/internal/obj/disasm"
)

// A flowGraph lists, for each instruction of a function, those that can run next.
// A last node stands for the tables of all its indirect jumps.
type flowGraph [][]int

func (an *Annotation) flowGraph() flowGraph {
	table := len(an.Instructions)
	g, reached := make(flowGraph, table+1), make([]bool, table+1)
	link := func(from, to int) { g[from], reached[to] = append(g[from], to), true }
	for i := range an.Instructions {
		switch in := &an.Instructions[i]; {
		case in.Flow != disasm.Jump && in.Flow != disasm.ConditionalJump:
		case in.HasTarget:
			if to, inside := an.IndexOf(in.Target); inside {
				link(i, to)
			}
		case !in.HasData: // or else it is a tail call through a pointer
			link(i, table)
		}
	}
	for i := range an.Instructions {
		in := &an.Instructions[i]
		if i > 0 && !reached[i] {
			if in.isPadding() {
				continue
			}
			if reached[table] { // what nothing else leads to is a case of a switch
				link(table, i)
			}
		}
		if i+1 < table && in.Flow != disasm.Jump && in.Flow != disasm.Return && !in.isTrap() {
			link(i, i+1)
		}
	}
	return g
}

func (in *Instruction) isTrap() bool {
	mnemonic, _, _ := strings.Cut(in.Text, " ")
	return mnemonic == "ud2" || mnemonic == "int3" || mnemonic == "brk" || mnemonic == "udf"
}

func (in *Instruction) isPadding() bool {
	operation, _, _ := strings.Cut(in.Text, "<")
	return strings.Contains(operation, "nop") || string(in.Bytes) == "\x66\x90" || in.isTrap()
}
