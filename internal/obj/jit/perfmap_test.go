package jit

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/internal/addr"
)

func symbol(name string, start, end addr.Offset) Function {
	return Function{Name: name, Start: start, End: end}
}

func TestMapSpellings(t *testing.T) {
	want := []Function{symbol("f", 0xa0, 0xbf), symbol("int W.fib(int, long)", 0xc0, 0xc1)}
	for name, text := range map[string]string{
		"plain":      "a0 1f f\nc0 0 int W.fib(int, long)\n",
		"windows":    "\ufeffa0 1f f\r\nc0 0 int W.fib(int, long)\r\n",
		"old Mac":    "a0 1f f\rc0 0 int W.fib(int, long)\r",
		"mixed ends": "a0 1f f\rc0 0 int W.fib(int, long)\n",
		"UTF-16":     "\xfe\xff\x00" + strings.Join(strings.Split("a0 1f f\r\nc0 0 int W.fib(int, long)", ""), "\x00"),
		"zeroed end": "a0 1f f\nc0 0 int W.fib(int, long)\nd0 8 int W.f\x00\x00\x00",
		"loose":      "\n  A0\t1F  f \n\n\nC0 0 int W.fib(int, long)",
		"prefixed":   "0x00a0 0X1f f\n0xc0 0x0 int W.fib(int, long)\n",
		"unsorted":   "c0 1 int W.fib(int, long)\na0 1f f\n",
		"with noise": "# map\na0 1f f\na0 1f\na0 zz g\n-a0 1 g\nffffffffffffffff 2 g\n0 100000000 g\nc0 0 int W.fib(int, long)\nc0",
	} {
		if diff := cmp.Diff(want, ParseMap(text)); diff != "" {
			t.Errorf("%s: -want +got:\n%s", name, diff)
		}
	}
}

func TestLaterLineWins(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var text strings.Builder
		var want, got [96]string
		for i := range random.IntN(12) {
			start, size := random.IntN(64), 1+random.IntN(32)
			fmt.Fprintf(&text, "%x %x f%d\n", start, size, i)
			for at := start; at < start+size; at++ {
				want[at] = fmt.Sprint("f", i)
			}
		}
		parts := ParseMap(text.String())
		for i, part := range parts {
			if i > 0 && parts[i-1].Name == part.Name && parts[i-1].End == part.Start {
				t.Fatalf("%s is cut in two at %#x:\n%s", part.Name, part.Start, &text)
			}
			for at := part.Start; at < part.End; at++ {
				got[at] += part.Name
			}
		}
		if got != want {
			t.Fatalf("got %q, want %q from:\n%s", got, want, &text)
		}
	}
}

func FuzzParseMap(f *testing.F) {
	f.Add("10 20 outer\n0x18 0 inner name\r\n8 10 x")
	f.Fuzz(func(t *testing.T, text string) {
		var end addr.Offset
		for _, part := range ParseMap(text) {
			if part.Start < end || part.End <= part.Start || part.Name == "" {
				t.Fatalf("%+v follows a part that ends at %#x", part, end)
			}
			end = part.End
		}
	})
}

func BenchmarkParseMap(b *testing.B) {
	for _, lines := range []int{1e5, 1e6} {
		random := rand.New(rand.NewPCG(1, 2))
		var text strings.Builder
		for i := range lines {
			fmt.Fprintf(&text, "%x %x JS:*f%d app.js:1:1\n", 0x7f0000000000+random.Uint64N(1<<28), random.IntN(1024), i)
		}
		b.Run(fmt.Sprint(lines), func(b *testing.B) {
			b.SetBytes(int64(text.Len()))
			for b.Loop() {
				ParseMap(text.String())
			}
		})
	}
}
