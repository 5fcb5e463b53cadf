package unwind

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// A shadow is the true stack, kept by watching calls, returns and signals.
type shadow struct {
	*guest
	walker               Walker
	callers              []caller // outermost first
	signed               bool     // x30 has held a signature
	signals              int
	steps, wrong, missed int
	mayMiss              bool // without CFI a frame can be lost, though never made up
	hasRecords           bool // the program was compiled with frame pointers
}

type caller struct {
	Frame
	sp Address // when control comes back; 0 for any
}

// step runs one instruction, and reports whether the program goes on.
func (s *shadow) step() bool {
	const sigusr1 = "1e"
	pc, sp := s.regs.PC(), s.regs.SP()
	switch s.resume("s") {
	case "":
		return false
	case sigusr1:
		s.callers = append(s.callers, caller{Frame{PC: s.regs.PC()}, 0})
		s.resume("vCont;S" + sigusr1)
		s.callers = append(s.callers, caller{Frame{PC: s.link() & (1<<48 - 1)}, 0})
		s.signals++
		s.readMappings()
		return true
	}
	now, link, last := s.regs.PC(), s.link(), len(s.callers)-1
	s.signed = s.signed || s.arch == ARM64 && link>>48 != 0
	switch {
	case last >= 0 && now == s.callers[last].PC && (s.callers[last].sp == 0 || s.callers[last].sp == s.regs.SP()):
		s.callers = s.callers[:last]
	case last >= 0 && s.callers[last].sp == 0 && now-s.callers[last].PC <= 8: // qemu steps past the first instruction after a signal
		s.callers = s.callers[:last]
	case s.arch == ARM64 && link == pc+4 && now != link,
		s.arch == AMD64 && s.regs.SP() == sp-8 && link-pc-1 < 8 && now != link:
		s.callers = append(s.callers, caller{Frame{link, true}, sp})
	}
	return true
}

func (s *shadow) compare() {
	want := []Frame{{PC: s.regs.PC()}}
	for _, c := range slices.Backward(s.callers) {
		want = append(want, c.Frame)
	}
	got, end := s.walker.Walk(nil, &s.regs, s, s, 0)
	s.checkLinkRegister(want)
	if s.steps++; s.mayMiss && !slices.Equal(got, want) && isSubsequence(got, want) {
		s.missed++
	} else if !slices.Equal(got, want) || end != Complete {
		s.t.Errorf("ended with %d\n got%s\nwant%s", end, s.describe(got), s.describe(want))
		if s.wrong++; s.wrong == 8 {
			s.t.FailNow()
		}
	}
}

func isSubsequence(part, whole []Frame) bool {
	for _, frame := range whole {
		if len(part) > 0 && part[0] == frame {
			part = part[1:]
		}
	}
	return len(part) == 0
}

// checkLinkRegister holds ReturnInLinkRegister against what x29 points to.
func (s *shadow) checkLinkRegister(stack []Frame) {
	if s.arch != ARM64 || !s.hasRecords || len(stack) < 3 || !stack[1].Return || !stack[2].Return || stack[1] == stack[2] {
		return
	}
	var record [8]byte
	fp, _ := s.regs.Get(arm64FP)
	if fp != 0 {
		_, err := s.Read(record[:], Address(fp+8))
		check(s.t, err)
	}
	const unsigned = 1<<48 - 1
	want := Address(binary.LittleEndian.Uint64(record[:]))&unsigned != stack[1].PC && s.link()&unsigned == stack[1].PC
	at := s.Find(stack[0].PC)
	if r := at.Table.rule(&s.walker.machine, at.Offset, false); r.saved>>arm64FP == 2 {
		want = false // x30 is saved outside a record
	}
	if at.Table.ReturnInLinkRegister(at.Offset) != want {
		s.t.Errorf("ReturnInLinkRegister isn't %t at%s", want, s.describe(stack[:1]))
	}
}

// TestEveryInstruction unwinds at each instruction of a real program: the start
// of the dynamic linker, the C runtime's stubs, lazy binding and signals included.
func TestEveryInstruction(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("the compilers are those of an x86-64 host")
	}
	const noCFI = " -fno-asynchronous-unwind-tables -fno-unwind-tables"
	for name, command := range map[string]string{
		"x86":          "gcc -fcf-protection",
		"x86 lld":      "clang -fcf-protection -fuse-ld=lld -no-pie",
		"x86 static":   "gcc -fcf-protection -static",
		"x86 debug":    "gcc -fcf-protection -g" + noCFI,
		"x86 no CFI":   "gcc -fcf-protection -fno-omit-frame-pointer" + noCFI,
		"arm64 no CFI": "aarch64-linux-gnu-gcc" + noCFI,
		"arm64":        "aarch64-linux-gnu-gcc -fomit-frame-pointer",
		"arm64 pac":    "aarch64-linux-gnu-gcc -mbranch-protection=standard",
		"arm64 lld":    "aarch64-linux-gnu-gcc -fuse-ld=lld -mbranch-protection=pac-ret+b-key",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			program, words := filepath.Join(t.TempDir(), "steps"), strings.Fields(command)
			tools := t.TempDir() // a cross compiler doesn't look for lld on the PATH
			check(t, os.Symlink(testenv.Tool(t, "ld.lld"), filepath.Join(tools, "ld.lld")))
			testenv.Run(t, "testdata", words[0], slices.Concat(words[1:], []string{"-B", tools, "-O2", "-Wl,-z,lazy", "steps.c", "-o", program})...)
			arch := AMD64
			if strings.HasPrefix(name, "arm64") {
				arch = ARM64
			}
			s := &shadow{guest: startGuest(t, arch, program), mayMiss: strings.HasSuffix(name, "no CFI"), hasRecords: name == "arm64 pac"}
			if s.follow(program); s.missed > s.steps/100 {
				t.Errorf("%d of %d stacks miss a frame", s.missed, s.steps)
			}
			if s.signals != 2 || strings.Contains(command, "branch-protection") && !s.signed {
				t.Errorf("saw %d signals; saw a signed return address: %t", s.signals, s.signed)
			}
		})
	}
}

func (s *shadow) follow(program string) {
	s.readMappings()
	if entry := s.entryPoint(program); entry != s.regs.PC() {
		for range 100 { // all of the dynamic linker would take too long
			s.compare()
			s.step()
		}
		s.ask(fmt.Sprintf("Z0,%x,4", entry))
		s.resume("c")
		s.ask(fmt.Sprintf("z0,%x,4", entry))
		s.callers = nil
		s.readMappings()
	}
	for range 100_000 {
		if s.compare(); !s.step() {
			return
		}
	}
	s.t.Fatal("the program doesn't end")
}
