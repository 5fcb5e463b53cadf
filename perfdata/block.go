package perfdata

import (
	"sync"
	"sync/atomic"
)

// A block is a buffer that an input and the chunks cut from it share.
type block struct {
	data  []byte
	users atomic.Int32
}

const (
	blockSize     = 1 << 20
	maxFreeBlocks = 64
)

// freeBlocks is a stack, since the block that was freed last may still be in a
// CPU's cache. It is not a sync.Pool, which a collection would empty.
var freeBlocks struct {
	sync.Mutex
	stack []*block
}

func newBlock(size int) *block {
	b := popFreeBlock()
	if b == nil || len(b.data) < size {
		b = &block{data: make([]byte, max(size, blockSize))}
	}
	b.users.Store(1)
	return b
}

func popFreeBlock() (b *block) {
	freeBlocks.Lock()
	defer freeBlocks.Unlock()
	if last := len(freeBlocks.stack) - 1; last >= 0 {
		b, freeBlocks.stack[last], freeBlocks.stack = freeBlocks.stack[last], nil, freeBlocks.stack[:last]
	}
	return b
}

func (b *block) release([]byte) {
	if b.users.Add(-1) > 0 {
		return
	}
	freeBlocks.Lock()
	defer freeBlocks.Unlock()
	if len(freeBlocks.stack) < maxFreeBlocks {
		freeBlocks.stack = append(freeBlocks.stack, b)
	}
}
