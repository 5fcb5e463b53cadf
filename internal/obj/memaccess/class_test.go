package memaccess

import "testing"

// Each text is the column that perf report 7.3 counts the number in, or prints for it.
func TestPerfsClassesAndTransactions(t *testing.T) {
	for _, c := range []struct {
		key   string
		spell func([]byte, uint64) []byte
		want  map[uint64]string
	}{
		{"cache", AppendCacheClass, map[uint64]string{
			0x142: "Other", 0x200000042: "L1", 0x400000042: "L2", 0x600000082: "L3", 0x800000042: "L4",
			0xa00000042: "L2-buf", 0x1600000042: "Other", 0x1800000042: "L1-buf", 0x1a00000042: "Other",
		}},
		{"memory", AppendMemoryClass, map[uint64]string{
			0x1042: "Other", 0xc00000042: "MSC", 0x1000000042: "Uncach", 0x1200000042: "CXL",
			0x1400000042: "IO", 0x1a00000042: "RAM", 0x3a00000042: "RAM", 0x1c00000042: "PMEM",
		}},
		{"dtlb", AppendTLBClass, map[uint64]string{
			0x2: "Other", 0x8000002: "Other", 0x88000002: "Other", 0x108000002: "Other", 0x20000002: "Other",
			0x28000002: "L1-Hit", 0x48000002: "L2-Hit", 0x68000002: "L?-Hit", 0x18000002: "Miss", 0x70000002: "Miss",
			0x38000002: "Miss", 0x58000002: "Miss", 0x78000002: "Miss",
		}},
		{"transaction", AppendTransaction, map[uint64]string{
			0: "", 0x1: "EL NEITHER", 0x100: "NEITHER", 0xc: "SYNC ASYNC", 0x700000006: "TX SYNC :7", 0xab00000000: "NEITHER :ab",
			0xff000000ff: "EL TX SYNC ASYNC RETRY CON CAP-WRITE CAP-READ :ff",
		}},
	} {
		for number, want := range c.want {
			if got := string(c.spell(nil, number)); got != want {
				t.Errorf("%s of %#x is %q, want %q", c.key, number, got, want)
			}
		}
	}
}
