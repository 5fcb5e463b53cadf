package main

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/dev/synth"
	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/perfdata"
)

const walkSource = `#include <stdlib.h>
int table[1 << 20];
static inline int pick(unsigned i) {
	return table[(i * 2654435761u) >> 12];
}
__attribute__((noinline)) long walk(int n) {
	long sum = 0;
	for (int i = 0; i < n; i++)
		if (pick(i) > 0)
			sum += rand();
	return sum;
}
int main(int c, char **v) { table[c] = c; return walk(20000000) < 0; }
`

// compileIn builds the program app from one source in a new folder, which it returns.
func compileIn(t *testing.T, name, source, compiler string, options ...string) string {
	t.Helper()
	dir := testenv.Tree{name: []byte(source)}.Write(t)
	testenv.Run(t, dir, compiler, append(options, "-o", "app", name)...)
	return dir
}

// recordingAt makes up a recording with a sample at each of some distances from a symbol of app.
func recordingAt(t *testing.T, dir, symbol string, distances ...uint64) string {
	t.Helper()
	const base = 0x7f0000000000
	image := testenv.ReadFile(t, dir, "app")
	_, offset := testenv.ELFSymbol(t, image, symbol)
	mapping := perfdata.Mmap{Mode: perfdata.ModeUser, Start: base, Size: uint64(len(image)), Path: filepath.Join(dir, "app")}
	return recordingOf(t, mapping, base+offset, distances)
}

func recordingOf(t *testing.T, mapping perfdata.Mmap, start uint64, distances []uint64) string {
	t.Helper()
	mapping.Time, mapping.PID, mapping.TID, mapping.Executable = 3e9, 2, 2, true
	records := []perfdata.Record{&mapping}
	for _, distance := range distances {
		records = append(records, &perfdata.Sample{
			Moment: perfdata.Moment{Time: 4e9}, Mode: mapping.Mode, PID: 2, TID: 2, IP: perfdata.Address(start + distance), Period: 5e6,
		})
	}
	return clockRecording(t, records...)
}

func annotation(t *testing.T, recording string, args ...string) string {
	t.Helper()
	return reportText(t, append([]string{"annotate", "-i", recording}, args...)...)
}

// expectRows checks for each pattern, or for the absence of one that starts with !.
func expectRows(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		pattern, absent := strings.CutPrefix(pattern, "!")
		if regexp.MustCompile("(?m)"+pattern).MatchString(text) == absent {
			t.Errorf("%q is there: %v, in\n%s", pattern, absent, text)
		}
	}
}

var instructionRow = regexp.MustCompile(`(?m)^((?: +[0-9.]+)+) : +([0-9a-f]+): `)

func figuresByAddress(text string) map[string][]string {
	figures := map[string][]string{}
	for _, row := range instructionRow.FindAllStringSubmatch(text, -1) {
		figures[row[2]] = strings.Fields(row[1])
	}
	return figures
}

func TestAnnotationAgreesWithPerf(t *testing.T) {
	testenv.NeedPerfEvents(t)
	testenv.Tool(t, "objdump") // perf's
	t.Parallel()
	dir := compileIn(t, "walk.c", walkSource, "gcc", "-O2", "-g")
	testenv.Run(t, dir, "perf", "record", "--no-buildid-cache", "--no-bpf-event", "-e", "{cpu-clock,task-clock}:u", "-o", "perf.data", "./app")
	for _, options := range [][]string{{}, {"-n"}, {"--show-total-period"}, {"--percent-type", "local-hits"}} {
		options = append(options, "--stdio", "--group", "walk")
		want := figuresByAddress(testenv.Run(t, dir, "perf", append([]string{"annotate", "-i", "perf.data"}, options...)...))
		got := figuresByAddress(annotation(t, filepath.Join(dir, "perf.data"), options...))
		if diff := cmp.Diff(want, got); diff != "" || len(want) < 10 {
			t.Errorf("%v: %d rows, -perf +perfrep:\n%s", options, len(want), diff)
		}
	}
}

func TestAnnotationNamesWhatCodeRefersTo(t *testing.T) {
	t.Parallel()
	recording := recordingAt(t, compileIn(t, "walk.c", walkSource, "gcc", "-O2", "-g", "-fno-plt"), "walk", 0)
	expectRows(t, annotation(t, recording), `# [0-9a-f]+ <table>$`, `<rand@got>$`, `<walk\+0x[0-9a-f]+>$`,
		`: inlined at walk.c:9: pick\n.*: 4 +return table`, `: back in walk$`, `: loop .*, depth 1: 0.00%$`)
	expectRows(t, annotation(t, recording, "--no-source", "--asm-raw"), `!pick`, `: +(c3|c0 03 5f d6) +ret`)
	expectRows(t, annotation(t, recording, "--objdump", testenv.Tool(t, "objdump")), `<table>$`, `<walk\+0x[0-9a-f]+>$`)
}

func TestAnnotationOfArm64(t *testing.T) {
	t.Parallel()
	dir := compileIn(t, "walk.c", walkSource, "aarch64-linux-gnu-gcc", "-O2", "-g", "-fno-section-anchors")
	expectRows(t, annotation(t, recordingAt(t, dir, "walk", 0, 4, 4, 4)), `^ +75.00 :`, `bl +[0-9a-f]+ <rand@plt>$`, `<table>$`, `: loop `, `!\\x09`)
}

func TestAnnotationOfThumbCode(t *testing.T) {
	t.Parallel()
	const source = `.syntax unified; .globl _start
	.thumb; .type _start, %function; _start: adds r0, #1; bx lr; .size _start, 4
	.arm; .type wide, %function; wide: sub r1, r1, #2; .size wide, 4`
	dir := compileIn(t, "arm.s", source, "clang", "--target=armv7-linux-gnueabihf", "-nostdlib", "-static", "-fuse-ld=lld")
	objdump := testenv.Tool(t, "aarch64-linux-gnu-objdump") // which knows 32-bit ARM too
	expectRows(t, annotation(t, recordingAt(t, dir, "wide", 0), "--objdump", objdump), `sub +r1, r1, #2`)
	expectRows(t, annotation(t, recordingAt(t, dir, "_start", 0), "--objdump", objdump), `adds +r0, #1`, `bx +lr`)
}

// Each instruction of flow is two bytes long.
const flowSource = `
	.text
	.globl _start, _text
_text:
_start:	ret
	.type flow, @function
flow:	jmp 2f
1:	xor %eax, %eax
	jmp 6f
2:	inc %eax
3:	dec %ecx
	jne 3b
	jne 2b
	jne 1b
4:	jmp *%rax
	xchg %ax, %ax
	inc %edx
	jmp 4b
6:	ret
	.byte 0x06
	.size flow, .-flow
`

func compileFlow(t *testing.T, options ...string) string {
	t.Helper()
	return compileIn(t, "flow.s", flowSource, "clang", append(options, "--target=x86_64-linux-gnu", "-fuse-ld=lld", "-nostdlib", "-static")...)
}

func TestLoopsFollowTheFlowOfControl(t *testing.T) {
	t.Parallel()
	recording := recordingAt(t, compileFlow(t, "-Wl,--image-base=0,-Ttext=0x1000"), "flow", 2, 6, 8, 9, 18, 20, 25, 25)
	text := annotation(t, recording)
	want := []string{
		": loop 1007-100d, depth 1: 37.50%", ": loop 1009-100b, depth 2: 25.00%", // the jump back to 1 makes none
		": loop 1011-1017, depth 1: 12.50%", // through a table, and without the padding
	}
	if diff := cmp.Diff(want, regexp.MustCompile(": loop .*").FindAllString(text, -1)); diff != "" {
		t.Error(diff)
	}
	expectRows(t, text, `25.00 : +101a: +\.byte +0x06$`, `: no source: `, `dec +%ecx$`)
	// The recording has 200 more samples. perf can't check these types: given a symbol it
	// leaves the others out of the total, and for hits it prints only zeros.
	expectRows(t, annotation(t, recording, "--percent-type", "global-period", "flow"), `^ +0.96 : +101a: `)
	expectRows(t, annotation(t, recording, "--percent-type", "global-hits"), `^ +0.96 : +101a: `)
	expectRows(t, annotation(t, recording, "-M", "intel"), `dec +ecx$`)
}

func TestAnnotationOfMovedKernel(t *testing.T) {
	const loaded = 0xffffffff9a000000
	vmlinux := filepath.Join(compileFlow(t, "-g", "-Wl,--image-base=0xffffffff80000000,-Ttext=0xffffffff81000000"), "app")
	kernel := perfdata.Mmap{Mode: perfdata.ModeKernel, Start: loaded, Size: 0x1000, Offset: loaded, Path: "[kernel.kallsyms]_text"}
	recording := recordingOf(t, kernel, loaded+1, []uint64{8})
	expectRows(t, annotation(t, recording, "-k", vmlinux), `// flow.s:11\n +100.00 : +ffffffff81000009: dec`, `jne +ffffffff81000009 <flow\+0x8>`)

	list := testenv.WriteFile(t, t.TempDir(), "kallsyms", fmt.Appendf(nil, "%x T _text\n%x T flow\n%x T _etext\n", uint64(loaded), uint64(loaded+1), uint64(loaded+99)))
	expectWarning(t, console.NoResult, "give -k its vmlinux", "annotate", "-i", recording, "--kallsyms", list)
}

func TestAnnotationOfJITDump(t *testing.T) {
	t.Parallel()
	var sampled synth.Sample
	in, err := synth.Write(t.TempDir(), synth.JITDump, 50, func(s synth.Sample) { sampled = s })
	if err != nil {
		t.Fatal(err)
	}
	text := annotation(t, in.Path, "--symfs", in.SymFS, "-n", sampled.Stack[0])
	sum := 0
	for _, figures := range figuresByAddress(text) {
		n, _ := strconv.Atoi(figures[0]) // 0 shows in the sum
		sum += n
	}
	if sum != 50 {
		t.Errorf("the instructions have %d samples, not 50:\n%s", sum, text)
	}
}

func TestInlinedLibraryCodeCountsForTheCallingLine(t *testing.T) {
	t.Parallel()
	const source = `#[no_mangle] pub fn work(v: &[u64]) -> u64 {
    v.iter().copied().fold(0, u64::wrapping_add)
}
`
	dir := compileIn(t, "work.rs", source, "rustc", "-O", "-g", "-Cpanic=abort", "--crate-type=cdylib")
	address, _ := testenv.ELFSymbol(t, testenv.ReadFile(t, dir, "app"), "work")
	text := annotation(t, recordingAt(t, dir, "work", 0))
	loop := regexp.MustCompile(`: loop ([0-9a-f]+)`).FindStringSubmatch(text)
	if loop == nil {
		t.Fatalf("no loop in\n%s", text)
	}
	start, _ := strconv.ParseUint(loop[1], 16, 64) // the pattern has only digits
	expectRows(t, annotation(t, recordingAt(t, dir, "work", start-address), "--source-only", "-l"),
		`^ +100.00 work.rs:2$`, `^ +100.00 : 2 +v.iter.* // 100.00% in inlined library code$`, `!/rustc/`, `!Disassembly of section`)
}

func TestAnnotateSaysWhyItShowsNothing(t *testing.T) {
	dir := compileIn(t, "walk.c", walkSource, "gcc", "-O2")
	recording := recordingAt(t, dir, "walk", 0, 0, 0, 0, 0)
	annotate := []string{"annotate", "-i", recording}
	for message, args := range map[string][]string{
		`the nearest are "walk"`:    {"wlak"},
		"--percent-limit asks":      {"--percent-limit", "50"},
		"it needs --objdump":        {"-M", "suffix"},
		"only one symbol":           {"-s", "walk", "main"},
		"executable file not found": {"--objdump", "no-such-objdump"},
	} {
		expectWarning(t, console.NoResult, message, slices.Concat(annotate, args)...)
	}
	expectWarning(t, console.Done, "the instruction after the slow one", annotate...)
	removeAll(t, dir)
	expectWarning(t, console.NoResult, "not found", append(annotate, "walk")...)
}

func TestReportStillFiltersByTheWordAnnotate(t *testing.T) {
	t.Parallel()
	recording := recordingAt(t, compileIn(t, "walk.c", walkSource, "gcc", "-Dwalk=annotate_all"), "annotate_all", 0)
	for _, first := range []string{"report", "--stdio"} {
		expectRows(t, reportText(t, first, "annotate", "-i", recording), `\[\.\] annotate_all`, `!0x0000`)
	}
}
