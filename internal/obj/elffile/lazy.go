package elffile

import (
	"debug/elf"
	"sync"
	"sync/atomic"

	"github.com/perfrep/perfrep/internal/obj/inflate"
)

// A Lazy is the content of a section, inflated only as far as it is read. It
// is safe for concurrent use. A nil *Lazy is empty.
type Lazy struct {
	data  []byte
	size  uint64
	ready atomic.Uint64 // how much of data may be read

	mu      sync.Mutex
	section *Section // until the first read
	stream  *inflate.Decoder
}

// Inflated returns a Lazy for content that needs no work.
func Inflated(data []byte) *Lazy {
	l := &Lazy{data: data, size: uint64(len(data))}
	l.ready.Store(l.size)
	return l
}

// Lazy returns the content of s, which may be nil, without inflating any yet.
// All callers share what is inflated.
func (s *Section) Lazy() *Lazy {
	if !s.isCompressed() {
		return Inflated(s.Data())
	}
	_, size, _, err := s.checkedHeader()
	if err != nil {
		return nil
	}
	l, _ := s.file.lazy.LoadOrStore(s, &Lazy{size: size, section: s})
	return l.(*Lazy)
}

// Size returns the length of the whole content.
func (l *Lazy) Size() uint64 {
	if l == nil {
		return 0
	}
	return l.size
}

// Pending reports whether some of the content has yet to be inflated.
func (l *Lazy) Pending() bool { return l != nil && l.ready.Load() < l.size }

// All returns the whole content, or as much as comes before any damage.
func (l *Lazy) All() []byte { return l.Prefix(l.Size()) }

// Prefix returns at least the first n bytes, unless the content is shorter or damaged.
func (l *Lazy) Prefix(n uint64) []byte {
	if l.Size() == 0 {
		return nil
	}
	if n = min(max(n, 1), l.size); l.ready.Load() < n {
		l.inflateTo(n)
	}
	if ready := l.ready.Load(); ready > 0 {
		return l.data[:ready]
	}
	return nil
}

func (l *Lazy) inflateTo(n uint64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.section != nil {
		l.start()
	}
	if l.stream != nil {
		ready, _ := l.stream.Fill(int(n)) // after damage there is no more
		l.ready.Store(uint64(ready))
	}
}

// start opens a zlib stream. zstd is fast enough to be inflated all at once.
func (l *Lazy) start() {
	method, size, input, _ := l.section.compressionHeader()
	if l.section = nil; method == elf.COMPRESS_ZSTD {
		l.data, _ = inflateZstd(input, size)
		l.ready.Store(uint64(len(l.data)))
		return
	}
	l.data = make([]byte, size)
	l.stream = inflate.New(l.data, input)
}
