package unwind_test

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/perfrep/perfrep/unwind"
)

type span struct {
	at   unwind.Address
	size int
}

// A loggedMemory notes the reads that reach it.
type loggedMemory struct {
	unwind.Snapshot
	reads []span
}

func (m *loggedMemory) Read(p []byte, at unwind.Address) (int, error) {
	m.reads = append(m.reads, span{at, len(p)})
	return m.Snapshot.Read(p, at)
}

type clearable interface {
	unwind.Memory
	Clear()
}

func TestPageCaches(t *testing.T) {
	for name, over := range map[string]func(unwind.Memory) clearable{
		"local":  func(m unwind.Memory) clearable { return unwind.NewPageCache(m) },
		"shared": func(m unwind.Memory) clearable { return unwind.NewSharedPageCache(m) },
	} {
		source := &loggedMemory{Snapshot: unwind.Snapshot{Base: 0x1000, Data: make([]byte, 0x2010)}}
		cache := over(source)
		for round := range 2 {
			for i := range source.Data {
				source.Data[i] = byte(i%251 + round)
			}
			cache.Clear()
			for _, step := range []struct {
				read    span
				reaches []span
			}{
				{span{0x1008, 0}, nil},
				{span{0x1008, 8}, []span{{0x1000, 4096}}},
				{span{0x1fc0, 64}, nil},
				{span{0x1000, 65}, []span{{0x1000, 65}}},
				{span{0x1ffc, 8}, []span{{0x2000, 4096}}},
				{span{0x1ffc, 8}, nil},
				{span{0x3000, 8}, []span{{0x3000, 4096}, {0x3000, 8}}},
				{span{0x2ff0, 64}, []span{{0x3000, 4096}, {0x3000, 48}}},
				{span{0xffc, 8}, []span{{0, 4096}, {0xffc, 8}}},
				{span{math.MaxUint64 - 3, 8}, []span{{math.MaxUint64 - 3, 8}}},
				{span{0x2008, 8}, nil},
			} {
				source.reads = nil
				got, want := make([]byte, step.read.size), make([]byte, step.read.size)
				n, err := cache.Read(got, step.read.at)
				wantN, wantErr := source.Snapshot.Read(want, step.read.at)
				if !bytes.Equal(got[:n], want[:wantN]) || (err == nil) != (wantErr == nil) || !slices.Equal(source.reads, step.reaches) {
					t.Errorf("%s: reading %x gives %x, %v by %x; want %x, %v by %x",
						name, step.read, got[:n], err, source.reads, want[:wantN], wantErr, step.reaches)
				}
			}
		}
	}
}

func ExamplePageCache() {
	memory := &unwind.Snapshot{Base: 0x1000, Data: make([]byte, 4096)}
	cache := unwind.NewPageCache(memory)
	show := func() {
		var b [1]byte
		n, err := cache.Read(b[:], 0x1000)
		fmt.Println(b[0], n, err)
	}
	show()
	memory.Data[0] = 7
	show()
	cache.Clear()
	show()
	// Output:
	// 0 1 <nil>
	// 0 1 <nil>
	// 7 1 <nil>
}
