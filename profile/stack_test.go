package profile_test

import (
	"debug/elf"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

const (
	inKernel = perfdata.ContextKernel
	inUser   = perfdata.ContextUser
)

func chainHeader() *perfdata.Header {
	h := newHeader()
	h.Events[0].SampleFields |= perfdata.SampleCallchain
	return h
}

func chained(time uint64, period uint64, entries ...perfdata.Address) *perfdata.Sample {
	s := sample(time, 1, entries[1], period)
	if s.Callchain = entries; entries[0] == inKernel {
		s.Mode = perfdata.ModeKernel
	}
	return s
}

// expectStacks compares periods by stack: names or else offsets, "k" before the kernel's.
func expectStacks(t *testing.T, p *profile.Profile, want map[string]uint64) {
	t.Helper()
	got := map[string]uint64{}
	for _, s := range p.Samples {
		var names []string
		for _, id := range s.Stack {
			switch f := p.Frames[id]; {
			case f.Inlined:
				names = append(names, fmt.Sprintf("(%s:%d)", f.Symbol, f.Line))
			case f.Line != 0:
				names = append(names, fmt.Sprintf("%s:%d", f.Symbol, f.Line))
			case f.Symbol != "":
				names = append(names, f.Symbol)
			case f.Mode == perfdata.ModeKernel:
				names = append(names, fmt.Sprintf("k%x", f.Offset))
			default:
				names = append(names, fmt.Sprintf("%x", f.Offset))
			}
		}
		got[strings.Join(names, " ")] += s.Period
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestRecordedChains(t *testing.T) {
	const guest = 1<<64 - 2176
	records := []perfdata.Record{
		mmap(1, 1, 0x1000, 0x100, "/gone/a"),
		chained(2, 1, inKernel, 0xa, 0xb, inUser, 0x1010, 0x1020),
		chained(3, 2, inUser, 0x1010, 0x1020, 0),
		chained(4, 4, inUser, 0x1010, 0x1020, 0),
		chained(5, 8, inKernel, 0xa, guest, 0xc),
	}
	expectStacks(t, profileOf(t, chainHeader(), profile.Options{Stacks: true}, records...),
		map[string]uint64{"ka kb 10 20": 1, "10 20 0": 6, "": 8})
	expectStacks(t, profileOf(t, chainHeader(), profile.Options{Stacks: true, MaxStack: 2}, records...),
		map[string]uint64{"ka kb": 1, "10 20": 6, "": 8})
}

func TestChainsOfAThreadShareTheirCallers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, limit := range []int{3, 40, 1000} {
		records, want := []perfdata.Record{mmap(1, 1, 0x1000, 0x100, "/gone/a")}, map[string]uint64{}
		var chain []perfdata.Address
		for time := range uint64(500) {
			chain = chain[random.IntN(min(len(chain), 6)+1):] // some calls return, and others are made
			for range 1 + random.IntN(6) {
				chain = slices.Concat([]perfdata.Address{0x1010 + 0x10*perfdata.Address(random.IntN(3))}, chain)
			}
			records = append(records, chained(2+time, 1, slices.Concat([]perfdata.Address{inUser}, chain)...))
			var names []string
			for _, address := range chain[:min(len(chain), limit)] {
				names = append(names, fmt.Sprintf("%x", uint64(address-0x1000)))
			}
			want[strings.Join(names, " ")]++
		}
		expectStacks(t, profileOf(t, chainHeader(), profile.Options{Stacks: true, MaxStack: limit}, records...), want)
	}
}

func TestDeferredChainsJoinTheirSamples(t *testing.T) {
	later := func(time, cookie uint64, addresses ...perfdata.Address) perfdata.Record {
		return &perfdata.DeferredCallchain{Moment: at(time), PID: 1, TID: 1, Cookie: cookie, Callchain: addresses}
	}
	waiting := func(time, period uint64, cookie perfdata.Address) perfdata.Record {
		return chained(time, period, inKernel, 0xa, perfdata.ContextUserDeferred, cookie)
	}
	round := &perfdata.Round{}
	records := slices.Concat(
		[]perfdata.Record{mmap(1, 1, 0x1000, 0x100, "/gone/a"), waiting(2, 1, 71), waiting(3, 2, 71), later(4, 71, 0x1010, 0x1020)},
		[]perfdata.Record{later(6, 72, 0x1030), round, waiting(5, 4, 72)}, // the chain's buffer was emptied first
		[]perfdata.Record{waiting(7, 8, 73), waiting(7, 16, 99)},
		slices.Repeat([]perfdata.Record{round, chained(8, 32, inUser, 0x1050)}, 5), // a long sleep
		[]perfdata.Record{later(9, 73, 0x1040), mmap(10, 1, 0x1040, 0x10, "/gone/b"), round, round, round},
	)
	path := t.TempDir() + "/perf.data"
	writeFile(t, path, chainHeader(), records)
	for _, d := range []division{usual, {1, 1, 0, true}, {8, 1, 1 << 20, false}} {
		expectStacks(t, d.read(t, path, profile.Options{Stacks: true}),
			map[string]uint64{"ka 10 20": 3, "ka 30": 4, "ka 40": 8, "ka": 16, "50": 160})
	}
}

const callingProgram = `
volatile int sink;
static inline __attribute__((always_inline)) void store(void) { sink = 1; }
__attribute__((noinline, noreturn)) void spin(void) { for (;;)
	store(); }
void ends_in_call(void) {
	spin(); }
void follows(void) { sink = 2; }
void last(void) { sink = 3; }
asm("entry: .cfi_startproc\n call last\n label: nop\n ret\n .cfi_endproc");
`

// buildCaller maps callingProgram at 0x10000 in process 1, and returns its functions' addresses.
func buildCaller(t *testing.T) (perfdata.Record, map[string]perfdata.Address, dso.Search) {
	t.Helper()
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "p.c"), []byte(callingProgram), 0o600))
	testenv.Run(t, dir, "gcc", "-O1", "-g", "-fno-toplevel-reorder", "-fcf-protection=none", "-fvisibility=hidden", "-shared", "-nostdlib", "p.c", "-o", "p")
	return mmap(1, 1, 0x10000, 0x10000, "/p"), addressesIn(t, filepath.Join(dir, "p")), dso.Search{SymFS: dir}
}

// addressesIn returns where a file's symbols are when it is mapped at 0x10000.
func addressesIn(t *testing.T, path string) map[string]perfdata.Address {
	t.Helper()
	f, err := elf.Open(path)
	must(t, err)
	defer f.Close()
	symbols, err := f.Symbols()
	must(t, err)
	addresses := map[string]perfdata.Address{}
	for _, s := range symbols {
		addresses[s.Name] = perfdata.Address(0x10000 + s.Value)
	}
	return addresses
}

// perf names the second frame "follows", which never ran.
func TestCallAtTheEndOfAFunctionIsItsOwn(t *testing.T) {
	mapping, start, search := buildCaller(t)
	records := []perfdata.Record{mapping, chained(2, 1, inUser, start["spin"], start["follows"], start["last"], start["label"])}
	expectStacks(t, profileOf(t, chainHeader(), profile.Options{Search: search, Stacks: true}, records...),
		map[string]uint64{"spin ends_in_call last label": 1})
	expectStacks(t, profileOf(t, chainHeader(), profile.Options{Search: search, Stacks: true, Inline: true, ByLine: true, MaxStack: 2}, records...),
		map[string]uint64{"(store:3) spin:5 ends_in_call:7": 1})
}

func TestSampledFrameIsTheOuterFunctionAtTheInnermostLine(t *testing.T) {
	mapping, start, search := buildCaller(t)
	for _, opts := range []profile.Options{{ByLine: true}, {ByLine: true, Stacks: true, Inline: true}} {
		opts.Search = search
		p := profileOf(t, chainHeader(), opts, mapping, chained(2, 1, inUser, start["spin"]))
		if f := p.Frames[p.Samples[0].Frame]; f.Symbol != "spin" || f.Inlined || filepath.Base(f.Source) != "p.c" || f.Line != 3 {
			t.Errorf("got %+v", f)
		}
	}
}

func TestBranchRecordsReplaceTheUserChain(t *testing.T) {
	mapping, start, search := buildCaller(t)
	h := chainHeader()
	h.Events[0].SampleFields |= perfdata.SampleBranchStack
	h.Events[0].BranchFields = 1 << 11
	called, jumped := chained(2, 1, inKernel, 0xa, inUser, start["spin"]+1, 0xbad), chained(3, 2, inUser, start["spin"]+1)
	called.Branches = []perfdata.Branch{{From: start["ends_in_call"], To: start["spin"]}, {From: start["last"], To: start["ends_in_call"]}}
	jumped.Branches = []perfdata.Branch{{From: start["last"], To: start["follows"]}}
	expectStacks(t, profileOf(t, h, profile.Options{Search: search, Stacks: true}, mapping, called, jumped),
		map[string]uint64{"ka spin ends_in_call last": 1, "spin follows last": 2})
}
