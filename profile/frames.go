package profile

import (
	"math"
	"sync"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/sys/mmap"
	"github.com/perfrep/perfrep/internal/sys/parallel"
)

// A frameKey is a frame but for its name in the symbol table.
type frameKey struct {
	place
	detail
}

// A detail tells the frames of one function apart.
type detail struct {
	plain           bool
	inlined         string // the name of the function that was inlined here
	source          string
	line, startLine int32
	address         dso.Offset
	branch          TakenBranch
}

// A frameSet numbers the frames, for all workers.
type frameSet struct {
	mu       sync.Mutex
	places   []place // by FrameID
	details  map[FrameID]detail
	simple   map[place]FrameID
	detailed map[frameKey]FrameID
}

func newFrameSet() *frameSet {
	return &frameSet{details: map[FrameID]detail{}, simple: map[place]FrameID{}, detailed: map[frameKey]FrameID{}}
}

// reserve makes an empty set ready for about n frames.
func (f *frameSet) reserve(n int) {
	if len(f.places) == 0 {
		f.simple, f.places = make(map[place]FrameID, n), make([]place, 0, n)
	}
}

func (f *frameSet) intern(key frameKey) FrameID {
	f.mu.Lock()
	defer f.mu.Unlock()
	next := FrameID(len(f.places))
	if key.detail == (detail{}) {
		if id, known := f.simple[key.place]; known {
			return id
		}
		f.simple[key.place] = next
	} else {
		if id, known := f.detailed[key]; known {
			return id
		}
		f.detailed[key], f.details[next] = next, key.detail
	}
	f.places = append(f.places, key.place)
	return next
}

// key returns what a frame stands for. It may be called while workers add frames.
func (f *frameSet) key(id FrameID) frameKey {
	f.mu.Lock()
	defer f.mu.Unlock()
	return frameKey{f.places[id], f.details[id]}
}

// name returns the frames. Names lie scattered over large files, so this mostly
// waits for page faults, and does so on all CPUs.
func (f *frameSet) name(files []*sampledFile, opts *Options) ([]Frame, error) {
	frames := make([]Frame, len(f.places))
	return frames, parallel.Each(len(frames), func(from, to int) error {
		return mmap.Guard(func() error {
			for i := from; i < to; i++ {
				key := frameKey{f.places[i], f.details[FrameID(i)]}
				frames[i] = files[key.region.fileID()].frame(key, opts)
			}
			return nil
		})
	})
}

func (s *sampledFile) frame(key frameKey, opts *Options) Frame {
	frame := Frame{
		File: s.file, Mode: key.region.mode(), Offset: key.offset, Symbol: key.inlined, Inlined: key.inlined != "", Plain: key.plain,
		Source: key.source, Line: int(key.line), StartLine: int(key.startLine), Address: key.address, Branch: key.branch,
	}
	if frame.Inlined {
		return frame
	}
	if symbol, found := s.table.Lookup(key.offset); found {
		frame.Symbol, frame.Offset, frame.Plain = symbol.Name, symbol.Start, symbol.Plain
		if size := symbol.End - symbol.Start; size <= math.MaxUint32 {
			frame.Size = uint32(size)
		}
	} else if opts.UnresolvedByFunction && s.named && s.rules() != nil {
		if start, _, ok := s.rules().Function(key.offset); ok {
			frame.Offset = start
		}
	}
	return frame
}
