package reportcmd

import "strings"

// lacking lists the rest of perf report's options, with what to use instead.
var lacking = []struct{ options, instead string }{
	{"gtk samples", "--tui browses in the terminal, and -o profile.html gives a page to browse"},
	{"M,disassembler-style asm-raw source objdump percent-type prefix prefix-strip", "perfrep annotate shows a function's instructions and source"},
	{"addr2line addr2line-style unwind-style", "leave it out: perfrep reads DWARF and unwinds by itself"},
	{"m,modules demangle-kernel", "leave it out: that is always done"},
	{"ignore-vmlinux", "--kallsyms FILE takes the place of any vmlinux"},
	{"p,parent x,exclude-other", "--symbols NAME shows what NAME calls, and --ignore-callees NAME folds that into it"},
	{"T,threads pretty", "use --sort tid --show-total-period"},
	{"show-cpu-utilization", "--sort dso tells the kernel from user code"},
	{"group-sort-idx", "--event NAME sorts by that event"},
	{"skip-empty", "leave it out: events without samples get no table"},
	{"socket-filter", "give --cpu that socket's CPUs"},
	{"switch-on switch-off show-on-off-events", "--time START,STOP picks a span"},
	{"mmaps tasks", "perfrep buildid-list lists the sampled files, and --sort tgid,tid the sampled threads"},
	{"I,show-info", "--header has the main facts"},
	{"itrace", "decode the trace first, with perf inject --itrace=i100us -i FILE -o NEW"},
	{"branch-history total-cycles stitch-lbr mem-mode raw-trace show-ref-call-graph D,dump-raw-trace disable-order", "use perf report for it"},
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
