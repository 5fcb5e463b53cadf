package ptrace

import (
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/perfrep/perfrep/unwind"
)

const (
	firstCopy  = 256 << 10 // bytes above the stack pointer
	maxRetakes = 3         // each adds a copy four times as large as the last
	margin     = 512       // bytes below an address: the red zone, or the rest of a frame's saved registers
)

// A Snapshot is a thread's registers and stack at one instant, so that it can be
// unwound at leisure while the thread runs. It is an [unwind.Memory].
type Snapshot struct {
	Registers unwind.Registers

	tid     int
	timeout time.Duration
	copies  []unwind.Snapshot
	extra   []unwind.Address // where to copy from, besides the stack pointer
	missed  []unwind.Address // the reads that failed
}

// Take stops a thread for as long as it takes to copy the top of its stack.
func Take(tid int, timeout time.Duration) (*Snapshot, error) {
	s := &Snapshot{tid: tid, timeout: timeout}
	return s, s.take()
}

// Retake takes the snapshot anew if a read missed memory that the thread has, as
// on a very deep stack or a signal handler's own one. It reports whether it did.
func (s *Snapshot) Retake() bool {
	i := slices.IndexFunc(s.missed, func(at unwind.Address) bool { return len(s.peek(make([]byte, 1), at)) > 0 })
	if i < 0 || len(s.extra) == maxRetakes {
		return false
	}
	s.extra = append(s.extra, s.missed[i])
	return s.take() == nil
}

var firstBuffers = sync.Pool{New: func() any { return new([margin + firstCopy]byte) }}

func (s *Snapshot) take() error {
	first := firstBuffers.Get().(*[margin + firstCopy]byte)
	defer firstBuffers.Put(first)
	buffers := [][]byte{first[:]}
	for i := range s.extra {
		buffers = append(buffers, make([]byte, margin+firstCopy<<(2*i+2)))
	}
	var regs unwind.Registers
	var copies []unwind.Snapshot
	err := WhileStopped(s.tid, s.timeout, func(r *unwind.Registers) {
		regs = *r
		for i, at := range append([]unwind.Address{r.SP()}, s.extra...) {
			copies = append(copies, s.copyAround(buffers[i], at))
		}
	})
	if err != nil {
		return err
	}
	copies[0].Data = slices.Clone(copies[0].Data)
	s.Registers, s.copies, s.missed = regs, copies, nil
	return nil
}

// copyAround copies from a little below an address, or else from the address itself.
func (s *Snapshot) copyAround(buffer []byte, at unwind.Address) unwind.Snapshot {
	if data := s.peek(buffer, at-margin); len(data) > 0 {
		return unwind.Snapshot{Base: at - margin, Data: data}
	}
	return unwind.Snapshot{Base: at, Data: s.peek(buffer, at)}
}

// peek reads the thread's memory, up to the first page that can't be read.
func (s *Snapshot) peek(buffer []byte, at unwind.Address) []byte {
	local := unix.Iovec{Base: &buffer[0]}
	local.SetLen(len(buffer))
	n, err := unix.ProcessVMReadv(s.tid, []unix.Iovec{local}, []unix.RemoteIovec{{Base: uintptr(at), Len: len(buffer)}}, 0)
	if err != nil {
		return nil
	}
	return buffer[:n]
}

var errNotCopied = errors.New("address outside the copied stack")

// Read implements [unwind.Memory].
func (s *Snapshot) Read(p []byte, at unwind.Address) (int, error) {
	for i := range s.copies {
		if n, err := s.copies[i].Read(p, at); err == nil {
			return n, nil
		}
	}
	s.missed = append(s.missed, at)
	return 0, errNotCopied
}
