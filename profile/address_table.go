package profile

import (
	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/sys/mmap"
)

// An addressKind is what an address stands for in a sample.
type addressKind uint8

const (
	exact         addressKind = iota // an instruction that was running, or making a call
	returnAddress                    // the address after a call, as a recorded chain has it
	leafOnly                         // the sampled instruction, as one frame whatever was inlined there
)

// An addressEntry is an address of one kind, and the frames that it stands for.
type addressEntry struct {
	offset dso.Offset
	key    uint32 // the region, the kind, and a bit that marks the entry as used
	frames frameRun
}

// A frameRun is one FrameID or, with its top bit set, an index in
// [addressTable.runs], where a count is followed by that many.
type frameRun uint32

const severalFrames frameRun = 1 << 31

// An addressTable is a worker's open-addressed hash table of all the addresses it has met.
type addressTable struct {
	entries []addressEntry // the length is a power of two
	used    int
	runs    []FrameID
}

func addressKey(r region, as addressKind) uint32 { return uint32(r)<<3 | uint32(as)<<1 | 1 }

// find returns the entry with a key, or else the unused one where it belongs.
func (t *addressTable) find(offset dso.Offset, key uint32) *addressEntry {
	for i := (uint64(offset) ^ uint64(key)<<32) * spread >> 32; ; i++ {
		if e := &t.entries[i&uint64(len(t.entries)-1)]; e.offset == offset && e.key == key || e.key == 0 {
			return e
		}
	}
}

func (t *addressTable) add(offset dso.Offset, key uint32, frames []FrameID) frameRun {
	if t.used++; 2*t.used > len(t.entries) {
		old := t.entries
		t.entries = newSlots[addressEntry](2 * len(old))
		for _, e := range old {
			if e.key != 0 {
				*t.find(e.offset, e.key) = e
			}
		}
		mmap.Discard(old)
	}
	run := frameRun(frames[0])
	if len(frames) > 1 {
		run = severalFrames | frameRun(len(t.runs))
		t.runs = append(append(t.runs, FrameID(len(frames))), frames...)
	}
	*t.find(offset, key) = addressEntry{offset, key, run}
	return run
}

// several returns the frames of a run that has more than one.
func (t *addressTable) several(run frameRun) []FrameID {
	counted := t.runs[run&^severalFrames:]
	return counted[1:][:counted[0]]
}

func (t *addressTable) outermost(run frameRun) FrameID {
	if run&severalFrames == 0 {
		return FrameID(run)
	}
	frames := t.several(run)
	return frames[len(frames)-1]
}

func (t *addressTable) appendFrames(stack []FrameID, run frameRun) []FrameID {
	if run&severalFrames == 0 {
		return append(stack, FrameID(run))
	}
	return append(stack, t.several(run)...)
}
