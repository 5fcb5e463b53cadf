package perfdata

import (
	"errors"
	"io"

	"github.com/perfrep/perfrep/internal/sys/mmap"
)

// An input is a window on a run of bytes: all of a mapped file's, or the part
// of a stream that has arrived.
type input struct {
	window []byte // unread
	offset int64  // of the window, for messages

	file *mmap.File

	stream io.Reader
	block  *block // holds the window of a stream
	err    error  // why the stream ended, unless that was EOF

	gap gap
}

func (in *input) isInflated() bool {
	_, is := in.stream.(*inflater)
	return is
}

// fill tries to make the window n bytes long, and reports whether it is.
func (in *input) fill(n int) bool {
	for len(in.window) < n {
		if in.stream == nil || in.err != nil {
			return false
		}
		if in.block == nil || cap(in.window) < n {
			next := newBlock(n)
			window := next.data[:copy(next.data, in.window)]
			in.close()
			in.window, in.block = window, next
		}
		got, err := in.stream.Read(in.window[len(in.window):cap(in.window)])
		in.window = in.window[:len(in.window)+got]
		if errors.Is(err, io.EOF) {
			return len(in.window) >= n
		}
		in.err = err
	}
	return true
}

// advance consumes n bytes of the window. They stay valid until the next fill.
func (in *input) advance(n int) []byte {
	consumed := in.window[:n]
	in.window, in.offset = in.window[n:], in.offset+int64(n)
	return consumed
}

// keep consumes n bytes of the window, which stay valid until the store releases them.
func (in *input) keep(n int) ([]byte, store) {
	if in.file != nil {
		return in.advance(n), mappedStore{in.file}
	}
	in.block.users.Add(1)
	return in.advance(n), in.block
}

// skip discards n bytes, copying them to sink, and reports whether there were that many.
func (in *input) skip(n uint64, sink io.Writer) bool {
	for n > 0 && in.fill(1) {
		step := min(n, uint64(len(in.window)))
		_, _ = sink.Write(in.advance(int(step))) // sinks are in memory
		n -= step
	}
	return n == 0
}

func (in *input) close() {
	if in.block != nil {
		in.block.release(nil)
	}
	in.window, in.block = nil, nil
}

// mappedStore keeps a mapped file from counting as resident once it has been read.
type mappedStore struct{ file *mmap.File }

func (m mappedStore) release(data []byte) {
	m.file.Evict(data)
	// That leaves the pages that chunks share, and those that the kernel maps beside one that faults.
	// They add up in a large file, so each stretch of it is evicted again, well after it was read.
	const stretch = 8 << 20
	start := cap(m.file.Data) - cap(data)
	if end := (start + len(data)) / stretch * stretch; end > start && end >= 3*stretch {
		m.file.Evict(m.file.Data[end-3*stretch : end-2*stretch])
	}
}
