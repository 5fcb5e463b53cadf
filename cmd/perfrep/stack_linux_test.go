package main

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/internal/sys/ptrace"
	"github.com/perfrep/perfrep/unwind"
)

func TestStack(t *testing.T) {
	testenv.NeedNative(t)
	lab := newStackLab(t)
	self, err := os.ReadFile("/proc/self/exe") // by this name it is the command
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(lab.dir, program), self, 0o755); err != nil {
		t.Fatal(err)
	}
	lab.build(t, "threads")
	for name, test := range map[string]func(*testing.T, stackLab){
		"C":                   func(t *testing.T, l stackLab) { stackLikeElfutils(t, l, "threads", "") },
		"signal stack":        func(t *testing.T, l stackLab) { stackLikeElfutils(t, l, "threads", "altstack") },
		"deep":                func(t *testing.T, l stackLab) { stackLikeElfutils(t, l, "threads", "deep") },
		"C++":                 func(t *testing.T, l stackLab) { l.build(t, "queue"); stackLikeElfutils(t, l, "queue", "") },
		"Rust":                func(t *testing.T, l stackLab) { l.build(t, "parked"); stackLikeElfutils(t, l, "parked", "") },
		"options":             stackWithOptions,
		"stopped":             stackOfStopped,
		"exited":              stackOfExited,
		"uninterruptible":     stackOfUninterruptible,
		"refusals":            stackRefusals,
		"32-bit":              stackOf32Bit,
		"threads that end":    stackOfChurn,
		"signals arrive":      stackLosesNoSignal,
		"perfrep interrupted": stackInterrupted,
	} {
		t.Run(name, func(t *testing.T) { t.Parallel(); test(t, lab) })
	}
}

func stackMatches(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			t.Errorf("no %q in:\n%s", pattern, text)
		}
	}
}

// A listedCall is an address of a listing with its names, innermost first, or else a thread's ID.
type listedCall struct {
	address string
	names   []string
	file    string
}

var listedLine = regexp.MustCompile(`(?m)^(?:(?:TID|Thread) (\d+).*|#\d+ +(0x\w+) *(.*?)(?: \(inlined\)| in (\S+))?)$`)

func listedCalls(text string) (calls []listedCall) {
	for _, m := range listedLine.FindAllStringSubmatch(text, -1) {
		if address := m[1] + m[2]; len(calls) == 0 || calls[len(calls)-1].address != address {
			calls = append(calls, listedCall{address: address})
		}
		last := &calls[len(calls)-1]
		last.names, last.file = append(last.names, m[3]), m[4]
	}
	return calls
}

func stackLikeElfutils(t *testing.T, lab stackLab, name, mode string) {
	euStack, labs := testenv.Tool(t, "eu-stack"), []stackLab{lab}
	if os.Getuid() == 0 {
		labs = append(labs, lab.asNobody())
	}
	for _, lab := range labs {
		target := lab.start(t, "S+", name, mode)
		ours := lab.run(t, console.Done, program, "stack", "--no-demangle", target.id)
		target.await(t, "S+")
		theirs := lab.run(t, console.Done, euStack, "-i", "--raw", "-n0", "-p", target.id)
		got, want := listedCalls(ours), listedCalls(theirs)
		if len(want) < 6 || strings.Contains(ours, "ends early") || !slices.EqualFunc(got, want, func(got, want listedCall) bool {
			if name == "parked" && len(want.names) == 1 { // eu-stack finds no inlined call in Rust's namespaces
				got.names = got.names[len(got.names)-1:]
			}
			// A library's function has several names, and each tool has its favourite.
			return got.address == want.address && slices.EqualFunc(got.names, want.names, func(a, b string) bool {
				return got.file != name || sameFunction(a, b)
			})
		}) {
			t.Errorf("got\n%s\neu-stack has\n%s", ours, theirs)
		}
		if mode == "" {
			stackMatches(t, lab.run(t, console.Done, program, "stack", target.id), map[string]string{
				"threads": `\nThread \d+ \(odd\\x0a\\x1bname\)\n`,
				"queue":   ` shop::Queue<long>::pop in queue\n.* shop::Queue<long>::drain \(inlined\)\n`,
				"parked":  ` parked::wait\S* in parked\n.* parked::main::\{.*closure.* \(inlined\)\n`,
			}[name])
		}
	}
}

// sameFunction compares our name with eu-stack's, which lacks a compiler's suffix,
// and the scope of a function that has no linkage name.
func sameFunction(ours, theirs string) bool {
	bare, _, _ := strings.Cut(theirs, "<")
	return ours == theirs || strings.HasPrefix(ours, theirs+".") || strings.HasSuffix(ours, "::"+theirs) ||
		strings.HasPrefix(ours, "_Z") && !strings.HasPrefix(theirs, "_Z") && strings.Contains(ours, bare)
}

func stackWithOptions(t *testing.T, lab stackLab) {
	target := lab.start(t, "S+", "threads")
	stack := func(args ...string) string {
		return lab.run(t, console.Done, program, append([]string{"stack", target.id}, args...)...)
	}
	stackMatches(t, stack("--lines"), `inner \(inlined\) at \S*threads.c:20\n.* outer \(inlined\) at \S*threads.c:21\n.* work in threads at \S*threads.c:22\n`)
	stackMatches(t, stack("--no-inline"), ` rest in threads\n.* work in threads\n`)
	stackMatches(t, stack("--no-inline", "-l"), ` rest in threads at .*\n.* work in threads at \S*threads.c:20\n`)
	stackMatches(t, stack("--max-stack=2", "--no-inline"), `\n#1 .*\n +the stack ends early: it is deeper than --max-stack 2\n`)

	lab.build(t, "bare")
	target = lab.start(t, "S+", "bare")
	stackMatches(t, stack("--no-inline"), ` in bare\n +the stack ends early: .*neither unwind tables nor a frame pointer\n`)
}

func stackOfStopped(t *testing.T, lab stackLab) {
	target := lab.start(t, "SSS", "threads")
	_ = target.Signal(syscall.SIGSTOP)
	target.await(t, "TTT")
	stackMatches(t, lab.run(t, console.Done, program, "stack", "--no-inline", target.id), " main in threads")
	target.await(t, "TTT")
	_ = target.Signal(syscall.SIGCONT)
	target.await(t, "SSS")
}

func stackOfExited(t *testing.T, lab stackLab) {
	target := lab.start(t, "ZSS|SSZ|SZS", "threads", "leaderless")
	stackMatches(t, lab.run(t, console.Done, program, "stack", target.id), `^Thread \d+ \(threads\)\n +no stack: it has exited\n`, " worker in threads")
	_ = target.Kill()
	target.await(t, "Z")
	stackMatches(t, lab.run(t, console.NoResult, program, "stack", target.id), `process \d+: it has exited`)
}

func stackOfUninterruptible(t *testing.T, lab stackLab) {
	target := lab.start(t, "S*DS*", "threads", "vfork")
	if err := ptrace.WhileStopped(target.Pid, 0, nil); err == nil {
		t.Error("it stopped")
	}
	target.await(t, "S*DS*") // untraced, though the process that tried lives on
	stackMatches(t, lab.run(t, console.Damaged, program, "stack", target.id), "no stack: .*uninterruptible sleep", " worker in threads")
	target.input.Close()
	target.await(t, "SSS")
}

func stackRefusals(t *testing.T, lab stackLab) {
	stackMatches(t, lab.run(t, console.NoResult, program, "stack", "2147483647"), "process 2147483647: no such process")
	stackMatches(t, lab.run(t, console.NoResult, program, "stack", "0"), `"0" is not a number from 1`)
	stackMatches(t, lab.run(t, console.NoResult, program, "stack"), "takes one process ID")
	target := lab.start(t, "S", "threads", "deep")
	if os.Getuid() == 0 {
		stackMatches(t, lab.asNobody().run(t, console.NoResult, program, "stack", target.id), "permission denied: it belongs to user 0: .*CAP_SYS_PTRACE")
	}
	var out []byte
	if err := ptrace.WhileStopped(target.Pid, 10*time.Second, func(*unwind.Registers) {
		out, _ = lab.command(program, "stack", target.id).CombinedOutput()
	}); err != nil {
		t.Fatal(err)
	}
	stackMatches(t, string(out), `already traced by process \d+ \(`)
}

func stackOf32Bit(t *testing.T, lab stackLab) {
	if runtime.GOARCH != "amd64" {
		t.Skip("the program is for x86")
	}
	lab.build(t, "i386")
	target := lab.start(t, "S", "i386")
	stackMatches(t, lab.run(t, console.NoResult, program, "stack", target.id), "it is a 32-bit process")
	target.await(t, "S")
}

func stackOfChurn(t *testing.T, lab stackLab) {
	target := lab.start(t, ".+", "threads", "churn")
	for range 5 {
		stackMatches(t, lab.run(t, console.Done, program, "stack", "--no-inline", target.id), " churn in threads| clone3? in ")
	}
}

func stackLosesNoSignal(t *testing.T, lab stackLab) {
	target := lab.start(t, "[RS]{4}", "threads", "signals")
	threads, err := ptrace.Threads(target.Pid)
	if err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(300 * time.Millisecond); time.Now().Before(deadline); {
		if err := ptrace.WhileStopped(threads[3].ID, 10*time.Second, func(*unwind.Registers) {}); err != nil {
			t.Fatal(err)
		}
	}
	target.await(t, "[RS]{4}")
}

// stackInterrupted ends perfrep while it holds a thread. To be sure of that, it
// freezes perfrep now and then to look.
func stackInterrupted(t *testing.T, lab stackLab) {
	target := lab.start(t, "S+", "threads", "many")
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL} {
		deadline := time.Now().Add(20 * time.Second)
		for !interruptHolder(t, lab, target, signal) {
			if time.Now().After(deadline) {
				t.Fatal("perfrep was never caught holding a thread")
			}
		}
		target.await(t, "S{201}")
	}
}

func interruptHolder(t *testing.T, lab stackLab, target stackTarget, signal syscall.Signal) (caught bool) {
	cmd := lab.command(program, "stack", "--no-inline", target.id)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	tracer := stackTarget{Process: cmd.Process}
	for !caught && tracer.states() != "Z" {
		time.Sleep(time.Millisecond)
		_ = tracer.Signal(syscall.SIGSTOP)
		tracer.await(t, "[TZ]+")
		if caught = strings.Contains(target.states(), "t!"); caught {
			_ = tracer.Signal(signal)
		}
		_ = tracer.Signal(syscall.SIGCONT)
	}
	return cmd.Wait() != nil && caught
}
