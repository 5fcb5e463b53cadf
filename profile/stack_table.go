package profile

import (
	"unsafe"

	"github.com/perfrep/perfrep/internal/number/capped"
	"github.com/perfrep/perfrep/internal/sys/mmap"
	"github.com/perfrep/perfrep/internal/sys/prefetch"
)

// A stackTable sums samples by context, frame and stack.
type stackTable struct {
	// index is an open-addressed hash table. Each entry holds the upper half of
	// a hash and 1 + a cell's number, so few misses need a look at a cell.
	index  []uint64
	cells  [][]stackCell // in blocks, since growing one slice would copy megabytes
	used   int
	arena  []FrameID            // room for the next stacks
	shared map[uint64][]FrameID // by hash; see share

	queue        []queuedStack
	queuedFrames []FrameID
}

type queuedStack struct {
	hash, count, period uint64
	context             contextID
	frame               FrameID
	end                 int // in queuedFrames
}

type stackCell struct {
	stack         []FrameID
	context       contextID
	frame         FrameID
	count, period uint64
}

const (
	stackBatch    = 32
	cellsPerBlock = 1 << 10
	maxArena      = 1 << 18
	hashHalf      = 0xffffffff << 32
)

func newStackTable() stackTable { return stackTable{index: make([]uint64, 256)} }

func (t *stackTable) cell(number uint32) *stackCell {
	return &t.cells[number/cellsPerBlock][number%cellsPerBlock]
}

// add counts samples, by the time of the next flush.
func (t *stackTable) add(context contextID, frame FrameID, stack []FrameID, count, period uint64) {
	hash := hashStack(uint64(context)<<32|uint64(frame), stack) & hashHalf
	prefetch.Value(t.entry(hash >> 32))
	t.queuedFrames = append(t.queuedFrames, stack...)
	t.queue = append(t.queue, queuedStack{hash, count, period, context, frame, len(t.queuedFrames)})
	if len(t.queue) == stackBatch {
		t.flush()
	}
}

func (t *stackTable) entry(slot uint64) *uint64 { return &t.index[slot&uint64(len(t.index)-1)] }

// flush counts the queue. From a hash to its stack are three waits for memory,
// so each step is taken for the whole queue before the next.
func (t *stackTable) flush() {
	var likely [stackBatch]*stackCell
	for i := range t.queue {
		if entry := *t.entry(t.queue[i].hash >> 32); entry != 0 && entry&hashHalf == t.queue[i].hash {
			likely[i] = t.cell(uint32(entry) - 1)
			prefetch.Value(&likely[i].period) // with the next loop, both of its cache lines
		}
	}
	for _, c := range &likely {
		if c != nil && len(c.stack) > 0 {
			prefetch.Value(&c.stack[0])
			prefetch.Value(&c.stack[len(c.stack)-1])
		}
	}
	start := 0
	for i := range t.queue {
		q := &t.queue[i]
		t.count(q, t.queuedFrames[start:q.end])
		start = q.end
	}
	t.queue, t.queuedFrames = t.queue[:0], t.queuedFrames[:0]
}

func (t *stackTable) count(q *queuedStack, stack []FrameID) {
	for slot := q.hash >> 32; ; slot++ {
		entry := t.entry(slot)
		if *entry == 0 {
			*entry = q.hash | uint64(t.used+1)
			t.insert(stackCell{t.share(stack, q.context), q.context, q.frame, q.count, q.period})
			return
		}
		if *entry&hashHalf != q.hash {
			continue
		}
		if c := t.cell(uint32(*entry) - 1); c.context == q.context && c.frame == q.frame && equalStacks(c.stack, stack) {
			c.count, c.period = c.count+q.count, capped.Add(c.period, q.period)
			return
		}
	}
}

func (t *stackTable) insert(c stackCell) {
	if t.used%cellsPerBlock == 0 {
		t.cells = append(t.cells, make([]stackCell, 0, cellsPerBlock))
	}
	block := &t.cells[len(t.cells)-1]
	*block = append(*block, c)
	if t.used++; 2*t.used <= len(t.index) {
		return
	}
	old := t.index
	t.index = newSlots[uint64](2 * len(old))
	mask := uint64(len(t.index) - 1)
	for _, entry := range old {
		if entry != 0 {
			i := entry >> 32 & mask
			for t.index[i] != 0 {
				i = (i + 1) & mask
			}
			t.index[i] = entry
		}
	}
	mmap.Discard(old)
}

// manyContexts is the number from which contexts are likely to repeat each other's
// stacks, as the workers of a server do. Below it, looking for a copy costs more than it saves.
const manyContexts = 64

// share is like keep, but uses an earlier copy if there are many contexts.
func (t *stackTable) share(stack []FrameID, context contextID) []FrameID {
	if context < manyContexts {
		return t.keep(stack)
	}
	if t.shared == nil {
		t.shared = map[uint64][]FrameID{}
	}
	hash := hashStack(0, stack)
	kept := t.shared[hash]
	if !equalStacks(kept, stack) {
		kept = t.keep(stack)
		t.shared[hash] = kept
	}
	return kept
}

// keep returns a lasting copy of a stack.
func (t *stackTable) keep(stack []FrameID) []FrameID {
	if len(stack) == 0 {
		return nil
	}
	if len(stack) > len(t.arena) {
		t.arena = mmap.InHugePages(make([]FrameID, max(len(stack), min(32*(t.used+32), maxArena))))
	}
	kept := t.arena[:len(stack):len(stack)]
	t.arena = t.arena[copy(kept, stack):]
	return kept
}

// equalStacks compares as bytes, which takes many frames at a time.
func equalStacks(a, b []FrameID) bool {
	bytesOf := func(stack []FrameID) string {
		return unsafe.String((*byte)(unsafe.Pointer(unsafe.SliceData(stack))), len(stack)*int(unsafe.Sizeof(FrameID(0))))
	}
	return bytesOf(a) == bytesOf(b)
}

func hashStack(hash uint64, stack []FrameID) uint64 {
	for ; len(stack) >= 4; stack = stack[4:] {
		hash = mix(hash^(uint64(stack[0])<<32|uint64(stack[1])), uint64(stack[2])<<32|uint64(stack[3]))
	}
	for _, frame := range stack {
		hash = (hash ^ uint64(frame)) * spread
	}
	return mix(hash, uint64(len(stack)))
}
