package saved

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// manyStacks returns folded stacks that are all distinct, with names as long as Go's.
func manyStacks(count int) string {
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	for range count {
		text.WriteString("app;runtime.main;main.main")
		for range 10 + random.IntN(10) {
			fmt.Fprintf(&text, ";encoding/json.(*decoder).f%d", random.IntN(500))
		}
		fmt.Fprintf(&text, " %d\n", 250000*(1+random.IntN(4)))
	}
	return text.String()
}

func TestFoldedAllocatesForItsDistinctStacks(t *testing.T) {
	const stacks = 20_000
	distinct := manyStacks(stacks)
	testenv.AllocatesAtMost(t, 2*uint64(len(distinct)), func() {
		if got := len(mustRead(t, distinct).Profile.Samples); got != stacks {
			t.Errorf("got %d samples, want %d", got, stacks)
		}
	})
	repeated := strings.Repeat(manyStacks(stacks/100), 100)
	testenv.AllocatesAtMost(t, uint64(len(repeated))/2, func() {
		if got := len(mustRead(t, repeated).Profile.Samples); got != stacks/100 {
			t.Errorf("got %d samples, want %d", got, stacks/100)
		}
	})
}

func TestFoldedKeepsTheOrderOfFrames(t *testing.T) {
	long := strings.Repeat("n", 100_000) // more than a buffer
	in, err := Read(iotest.OneByteReader(strings.NewReader("a_[i];b;" + long + ";b;c_[i] 2\r\na_[i] 1\ra_[i];b;" + long + ";b;c_[i] 5\n")))
	if err != nil {
		t.Fatal(err)
	}
	if got, want := strings.ReplaceAll(describeSamples(in), long, "long"), "7 7 b: c(inlined) b long b a\n1 1 a: a\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// describeSamples gives each sample's count, period, function and stack.
func describeSamples(in *Input) string {
	var text strings.Builder
	frames := in.Profile.Frames
	for _, s := range in.Profile.Samples {
		fmt.Fprintf(&text, "%d %d %s:", s.Count, s.Period, frames[s.Frame].Symbol)
		for _, id := range s.Stack {
			switch f := frames[id]; {
			case f.Symbol == "":
				fmt.Fprintf(&text, " %#x", uint64(f.Offset))
			case f.Inlined:
				fmt.Fprintf(&text, " %s(inlined)", f.Symbol)
			default:
				fmt.Fprintf(&text, " %s", f.Symbol)
			}
		}
		text.WriteByte('\n')
	}
	return text.String()
}

func BenchmarkFolded(b *testing.B) {
	text := manyStacks(1000)
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Read(strings.NewReader(text)); err != nil {
			b.Fatal(err)
		}
	}
}
