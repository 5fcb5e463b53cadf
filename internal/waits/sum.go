package waits

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/perfrep/perfrep/internal/number/capped"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// A sum adds up spans into a profile's samples.
type sum struct {
	join  *Join
	opts  profile.Options
	times []profile.TimeRange // in order

	sliceLabel int // an index in the labels, or -1
	nextSlice  func(uint64) uint64

	frames    frameTable
	threads   map[threadKey]*profile.Thread
	labelSets map[string]int32 // by the values' bytes
	labels    [][]uint64
	stacks    map[string]int32 // by the frames' bytes
	indexes   map[sampleKey]int
	samples   []profile.Sample
	keys      []sampleKey // by sample

	long []longWait
	cut  int

	key    []byte
	values []uint64
	stack  []profile.FrameID
	record perfdata.Sample
}

type threadKey struct {
	comm     string
	pid, tid int32
}

type sampleKey struct {
	thread             *profile.Thread
	cpu, labels, stack int32
}

// A longWait is counted only at the end, when all losses are known. There are too many
// waits to keep them all, and a short one adds little time even if it is false.
type longWait struct {
	sample        int
	start, length uint64
}

const (
	longWaitLength = uint64(time.Millisecond)
	maxLongWaits   = 1 << 16
)

func newSum(join *Join, opts profile.Options, which Options) *sum {
	return &sum{
		sliceLabel: slices.IndexFunc(opts.Labels, func(l profile.Label) bool { return l.Name == which.SliceLabel && l.Name != "" }), nextSlice: which.NextSlice,
		join: join, opts: opts, frames: frameTable{stream: join.stream},
		times:   slices.SortedFunc(slices.Values(opts.Times), func(a, b profile.TimeRange) int { return cmp.Compare(a.From, b.From) }),
		threads: map[threadKey]*profile.Thread{}, labelSets: map[string]int32{}, stacks: map[string]int32{}, indexes: map[sampleKey]int{},
	}
}

func (s *sum) add(span *Span) {
	if len(s.opts.CPUs) > 0 && !slices.Contains(s.opts.CPUs, int(span.CPU)) {
		return
	}
	length := span.Length
	if span.State != Running {
		length = s.within(span.Start, span.Length)
	} else if s.within(span.Start, 1) == 0 {
		return
	}
	switch {
	case length == 0:
	case span.State != Running && s.join.switches && span.Length >= longWaitLength:
		s.postpone(longWait{s.sampleOf(span), span.Start, span.Length})
	case span.State != Running:
		s.countWait(s.sampleOf(span), span.Start, span.Length)
	default:
		s.count(s.sampleOf(span), 1, length)
	}
}

// postpone keeps a wait for the end. When there is no room, the shorter half is counted now.
func (s *sum) postpone(wait longWait) {
	if len(s.long) == maxLongWaits {
		slices.SortFunc(s.long, func(a, b longWait) int { return cmp.Compare(b.length, a.length) })
		s.countCertain(s.long[maxLongWaits/2:])
		s.long = s.long[:maxLongWaits/2]
	}
	s.long = append(s.long, wait)
}

// countCertain counts each wait up to the first loss that is known.
func (s *sum) countCertain(waits []longWait) {
	for _, w := range waits {
		length := s.join.Certain(w.start, w.length)
		if s.countWait(w.sample, w.start, length); length < w.length {
			s.cut++
		}
	}
}

// countWait counts the part of a wait that is in the times that count.
func (s *sum) countWait(sample int, start, length uint64) {
	if s.sliceLabel < 0 || start == 0 {
		s.count(sample, 1, s.within(start, length))
		return
	}
	for count, end := uint64(1), capped.Add(start, length); start < end; {
		next := min(s.nextSlice(start), end)
		if inside := s.within(start, next-start); inside > 0 {
			s.count(s.inSliceOf(start, sample), count, inside)
			count = 0
		}
		start = next
	}
}

// inSliceOf returns the index of the sample that is like another, but for the slice of a time.
func (s *sum) inSliceOf(time uint64, sample int) int {
	key := s.keys[sample]
	s.values = append(s.values[:0], s.labels[key.labels]...)
	s.record = perfdata.Sample{Moment: perfdata.Moment{Time: time}}
	s.values[s.sliceLabel] = s.opts.Labels[s.sliceLabel].Value(&s.record)
	key.labels = s.labelSet(s.values)
	return s.indexOf(key, s.samples[sample].Frame, func() []profile.FrameID { return s.samples[sample].Stack })
}

func (s *sum) count(sample int, count, length uint64) {
	if to := &s.samples[sample]; length > 0 {
		to.Count, to.Period = to.Count+count, capped.Add(to.Period, length)
	}
}

// within returns how much of a span is in the times that count.
func (s *sum) within(start, length uint64) (inside uint64) {
	if len(s.times) == 0 {
		return length
	}
	if start == 0 {
		return 0
	}
	end := capped.Add(start, length)
	for _, r := range s.times {
		if from, to := max(start, r.From), min(end, capped.Add(r.To, 1)); from < to {
			inside, start = inside+to-from, to
		}
	}
	return inside
}

// sampleOf returns the index of the sample that a span adds to.
func (s *sum) sampleOf(span *Span) int {
	var leaf profile.FrameID
	if leaf, s.stack = s.frames.of(span, s.stack[:0], s.opts.MaxStack); !s.opts.Stacks {
		s.stack = s.stack[:0]
	}
	key := sampleKey{thread: s.threadOf(span), cpu: -1, labels: s.labelsOf(span), stack: s.stackOf(leaf)}
	if s.opts.ByCPU {
		key.cpu = span.CPU
	}
	return s.indexOf(key, leaf, func() []profile.FrameID { return append([]profile.FrameID(nil), s.stack...) })
}

// indexOf adds a sample for a key that is new.
func (s *sum) indexOf(key sampleKey, leaf profile.FrameID, stack func() []profile.FrameID) int {
	i, known := s.indexes[key]
	if !known {
		i, s.indexes[key], s.keys = len(s.samples), len(s.samples), append(s.keys, key)
		s.samples = append(s.samples, profile.Sample{Thread: key.thread, CPU: key.cpu, Labels: key.labels, Frame: leaf, Stack: stack()})
	}
	return i
}

func (s *sum) threadOf(span *Span) *profile.Thread {
	key := threadKey{comm: span.Comm}
	if s.opts.ByThread {
		key.pid, key.tid = span.PID, span.TID
	}
	t := s.threads[key]
	if t == nil {
		t = &profile.Thread{Comm: key.comm, LastComm: key.comm, PID: key.pid, TID: key.tid}
		s.threads[key] = t
	}
	return t
}

func (s *sum) stackOf(leaf profile.FrameID) int32 {
	s.key = binary.LittleEndian.AppendUint32(s.key[:0], uint32(leaf))
	for _, frame := range s.stack {
		s.key = binary.LittleEndian.AppendUint32(s.key, uint32(frame))
	}
	n, _ := number(s.stacks, s.key)
	return n
}

// number gives each distinct key the next number, and copies only a new one.
func number(numbers map[string]int32, key []byte) (n int32, isNew bool) {
	n, known := numbers[string(key)]
	if !known {
		n = int32(len(numbers))
		numbers[string(key)] = n
	}
	return n, !known
}

// finish completes the samples, while the stream is still open.
func (s *sum) finish() {
	s.countCertain(s.long)
	s.samples = slices.DeleteFunc(s.samples, func(sample profile.Sample) bool { return sample.Period == 0 })
	if s.opts.ByThread {
		for _, t := range s.threads {
			t.LastComm, t.ProcessComm = s.join.stream.Comm(t.PID, t.TID), s.join.stream.Comm(t.PID, t.PID)
		}
	}
}

// fill puts the sum in the profile that closing the stream gave.
func (s *sum) fill(p *profile.Profile) {
	p.Samples, p.Frames = s.samples, s.frames.all
	var total uint64
	for _, sample := range p.Samples {
		total = capped.Add(total, sample.Period)
	}
	if total == math.MaxUint64 {
		p.Damage = append(p.Damage, errOverflow)
		for i := range p.Samples {
			p.Samples[i].Period = p.Samples[i].Count
		}
	}
	var lost uint64
	for _, count := range p.Stats.LostSamples {
		lost = capped.Add(lost, count)
	}
	p.Stats.LostSamples = map[int]uint64{0: lost}
	s.fillLabels(p)
}

var errOverflow = errors.New("the waits add up to more than 64 bits hold, so each counts as 1")
