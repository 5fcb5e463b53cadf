package symtab

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/demangle"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// stacksIn builds p.c, and returns each different list of frames that has inlined calls, innermost first.
func stacksIn(t *testing.T, command, source string) (stacks []string) {
	t.Helper()
	dir := t.TempDir()
	testenv.WriteFile(t, dir, "p.c", []byte("volatile long s;\n#define INLINE static inline __attribute__((always_inline))\n"+source))
	runAll(t, dir, command+" -O2 -g p.c -o p")
	program := filepath.Join(dir, "p")
	table := debugOf(t, dso.Search{}, program)
	for _, p := range spread(t, program, 1<<20) {
		var names []string
		for _, frame := range table.AppendFrames(nil, p.offset, FunctionName|InlinedCalls) {
			names = append(names, demangle.Name(frame.Symbol, demangle.Default))
		}
		if len(names) > 1 {
			stacks = append(stacks, strings.Join(names, " "))
		}
	}
	slices.Sort(stacks)
	return slices.Compact(stacks)
}

func TestFoldedFunctionHasNoInlinedCallsOfAnother(t *testing.T) {
	const source = `
INLINE void in_a(void) { for (int i = 0; i < 999; i++) s++; }
INLINE void in_longer(void) { for (int i = 0; i < 999; i++) s++; }
INLINE void in_real(void) { s = 7; }
static __attribute__((noinline)) void a(void) { in_a(); }
static __attribute__((noinline)) void longer(void) { in_longer(); }
int main(void) { a(); longer(); in_real(); }`
	const folding = " -ffunction-sections -Wl,--icf=all -fuse-ld="
	for _, command := range []string{"gcc", "gcc -flto", "g++", "gcc -fno-ipa-icf" + folding + "gold", "clang" + folding + "lld", "clang -x c++" + folding + "lld"} {
		stacks := stacksIn(t, command, source)
		if !slices.Contains(stacks, "in_real main") || slices.Contains(stacks, "in_a longer") || slices.Contains(stacks, "in_longer a") {
			t.Errorf("%s: got %q", command, stacks)
		}
	}
}

func TestAliasKeepsTheInlinedCallsOfItsFunction(t *testing.T) {
	got := stacksIn(t, "gcc", `
INLINE void inner(void) { s = 7; }
void __hidden(void) { inner(); }
void labeled(void) __asm__("__labeled");
void labeled(void) { inner(); s++; }
__asm__(".globl labeled; .type labeled,%function; .set labeled,__labeled");
void shown(void) __attribute__((alias("__hidden")));
int main(void) {}`)
	if !slices.Equal(got, []string{"inner labeled", "inner shown"}) {
		t.Errorf("got %q", got)
	}
}

func TestOnlyRecursionInlinesAFunctionIntoItself(t *testing.T) {
	got := stacksIn(t, "gcc", `
#include <stdio.h>
#define BUSY printf("%ld", s); printf("%ld", s); printf("%ld", s); printf("%ld", s);
void split(int n) {
  if (__builtin_expect(n, 1)) return;
  BUSY BUSY
}
int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
int main(void) {}`)
	if slices.Contains(got, "split split") || !slices.Contains(got, "fib fib") {
		t.Errorf("got %q", got)
	}
}
