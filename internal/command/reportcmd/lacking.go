package reportcmd

import "strings"

// lacking lists the rest of perf report's options, with what to use instead.
var lacking = []struct{ options, instead string }{
	{"gtk samples", "--tui browses in the terminal, and -o profile.html gives a page to browse"},
	{"M,disassembler-style asm-raw source objdump percent-type prefix prefix-strip", "perfrep annotate shows a function's instructions and source"},
	{"ignore-vmlinux", "--kallsyms FILE takes the place of any vmlinux"},
	{"itrace", "decode the trace first, with perf inject --itrace=i100us -i FILE -o NEW"},
	{"stitch-lbr show-ref-call-graph", "use perf report for it"},
}

func insteadOfLacking() map[string]string {
	instead := map[string]string{}
	for _, l := range lacking {
		for option := range strings.FieldsSeq(l.options) {
			instead[option] = l.instead
		}
	}
	return instead
}
