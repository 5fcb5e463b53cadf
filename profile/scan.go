package profile

import (
	"errors"
	"io"
	"math"
	"slices"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/perfdata"
)

// A job is a chunk, with all that a worker needs to resolve it alone.
type job struct {
	chunk           *perfdata.Chunk
	version         dso.Version
	clock           clock
	counters        counterValues   // as they stood before the chunk; nil when no event reads any
	completedStacks completedStacks // nil unless stacks are completed
	events          []stackFormat
	chains          chainRounds // the chunk's round and its neighbours
	running         parallelism // during the chunk's round, if threads are counted

	// For a Stream, oldest is the time of the chunk's first record, and no later job has one before watermark.
	oldest, watermark uint64
	side              []perfdata.Record // the chunk's, if the Stream gives them
}

// A clock gives records the moments that order them.
type clock struct {
	// untimed recordings, whose side records have no time, go in file order.
	untimed bool
	// now stands in for the time of a sample that has none.
	now uint64
}

func (c clock) ofSample(at perfdata.Moment) perfdata.Moment {
	if c.untimed {
		at.Time = at.Position
	} else if at.Time == 0 {
		at.Time = c.now
	}
	return at
}

// A scanner puts the side records in order, so that samples needn't be.
//
// The recorder empties its buffers in turn, so the times of one round overlap
// those of its neighbours, but no further:
//
//	round N     |-------|
//	round N+1        |--:------|
//	round N+2           :  |--------|
//	                    ^ newest of round N
//
// When round N+1 ends, every side record up to that time has been seen. They
// are applied to the timeline, and round N's samples go to the workers. A
// recording without rounds is one long round, whose chunks are parked.
type scanner struct {
	reader   *perfdata.Reader
	timeline *dso.Timeline
	files    *fileSet
	tuning
	// inTimeOrder orders the jobs of each round by time, and gives them watermarks.
	inTimeOrder bool
	keepsSide   bool // jobs carry their chunks' side records

	ready             []job // safe to resolve, and not yet taken
	ended             bool
	side              []sideRecord // not yet applied
	previous, current round
	version           dso.Version
	counters          counterValues
	completer         *stackCompleter // nil unless stacks are completed
	applied           headerState
	events            []stackFormat
	stats             Stats
	previewed         int
	losses            losses
	pauses            pauses
	running           *runningThreads // nil unless threads are counted
	times             TimeRange       // of the side records, the first sample and the newest
	sampled           bool

	// awaitEnd makes the rest of the input one long round. The files that name a live
	// stream's JIT code are still being written, and a buffer that was written backward
	// holds records of any age.
	awaitEnd bool
}

// A sideRecord has its moment at hand, so that sorting needn't look at the record.
type sideRecord struct {
	at     perfdata.Moment
	record perfdata.Record
}

type round struct {
	jobs          []job
	newest        uint64 // of this round and all before
	resident      int    // bytes in chunks that aren't parked
	chains        *chainRound
	earlierChains *chainRound // of the round before
}

func newScanner(r *perfdata.Reader, timeline *dso.Timeline, files *fileSet, tune tuning) *scanner {
	s := &scanner{reader: r, timeline: timeline, files: files, tuning: tune}
	s.stats.LostSamples = map[int]uint64{}
	if opts := files.opts; opts.Stacks && (opts.ReferenceStacks || opts.StitchLBR) {
		s.completer = &stackCompleter{opts, map[int32]*perfdata.Sample{}}
	}
	s.current.chains = &chainRound{}
	s.startRound()
	s.applyHeader(r.Header())
	return s
}

func (s *scanner) startRound() {
	ended := s.current
	ended.chains.next = &chainRound{}
	s.previous, s.current = ended, round{newest: ended.newest, chains: ended.chains.next, earlierChains: ended.chains}
}

// next returns the next jobs, as few as hold half a chunk. Small rounds thus share
// a worker, and a large one is spread over them all. It returns none at the end.
func (s *scanner) next() ([]job, error) {
	size, count := 0, 0
	for size < s.chunkSize/2 || count == 0 {
		if count < len(s.ready) {
			size, count = size+s.ready[count].chunk.Size(), count+1
		} else if s.ended || count > 0 && s.inTimeOrder && s.mayBlock() {
			break
		} else if err := s.step(); err != nil {
			return nil, err
		}
	}
	jobs := slices.Clone(s.ready[:count])
	clear(s.ready[:count]) // so that the chunks can be collected
	s.ready = s.ready[count:]
	return jobs, nil
}

// mayBlock reports whether the input may be that of a recorder which is still running.
func (s *scanner) mayBlock() bool {
	header := s.reader.Header()
	return header.Pipe && header.Modified.IsZero()
}

func (s *scanner) step() error {
	chunk, err := s.reader.NextChunk(s.chunkSize)
	if errors.Is(err, io.EOF) {
		s.end()
		return nil
	}
	if err == nil {
		err = s.add(chunk)
	}
	if progress := s.files.opts.Progress; progress != nil && err == nil {
		progress(s.reader.Progress())
	}
	return err
}

// end makes both open rounds safe.
func (s *scanner) end() {
	s.previous.newest, s.current.newest, s.ended = math.MaxUint64, math.MaxUint64, true
	s.counters.sortHistory()
	s.endRound()
	s.endRound()
	s.times.include(s.reader.Header().FirstSample)
	s.stats.Start = s.times.From
	s.stats.Duration, s.stats.Throttled = durationOf(s.times.To-s.times.From), s.pauses.total()
}

func (s *scanner) add(chunk *perfdata.Chunk) error {
	events := s.reader.Header().Events
	j := job{chunk: chunk, clock: clock{untimed: lacksRecordTimes(events), now: s.previous.newest + 1}}
	s.current.newest = max(s.current.newest, chunk.Newest)
	s.awaitEnd = s.awaitEnd || writesBackward(events)
	for _, record := range chunk.Side {
		s.times.include(record.When().Time)
		s.addSide(record, j.clock)
	}
	if s.running != nil {
		if err := s.running.add(chunk); err != nil {
			return err
		}
	}
	if s.keepsSide {
		j.side = chunk.Side
	}
	chunk.Side = nil
	s.times.To = max(s.times.To, chunk.Newest)
	if chunk.Samples == 0 && len(j.side) == 0 {
		chunk.Release()
	} else if err := s.hold(j, readsCounters(events)); err != nil {
		return err
	}
	if (chunk.EndsRound || j.clock.untimed) && !s.awaitEnd {
		s.endRound()
	}
	return nil
}

func (s *scanner) addSide(record perfdata.Record, c clock) {
	if !s.awaitEnd && s.mayBlock() {
		s.awaitEnd = s.files.wantsJITFile(record)
	}
	switch r := record.(type) {
	case *perfdata.Switch, *perfdata.Other: // they change nothing in the timeline
	case *perfdata.Lost:
		s.losses.add(r, &s.stats)
	case *perfdata.Throttle:
		s.pauses.add(r)
	case *perfdata.DeferredCallchain:
		if s.files.opts.Stacks {
			s.current.chains.add(r)
		}
	default:
		switch {
		case c.untimed:
			s.version = s.timeline.Apply(record, c.ofSample(record.When()))
		case record.When().Time == 0 && !s.reader.Header().Pipe: // the state at the start, for preloadKernelSymbols
			s.version = s.timeline.Apply(record, record.When())
		default:
			s.side = append(s.side, sideRecord{record.When(), record})
		}
	}
}

// hold keeps a job until its round is safe.
func (s *scanner) hold(j job, withCounters bool) (err error) {
	if withCounters {
		if j.counters, err = s.counters.advance(j.chunk, s.reader.Header().Events); err != nil {
			return err
		}
	}
	if s.completer != nil {
		if j.completedStacks, err = s.completer.advance(j.chunk, s.reader.Header()); err != nil {
			return err
		}
	}
	if s.inTimeOrder {
		if j.oldest, err = oldestTime(&j); err != nil {
			return err
		}
	}
	if !s.sampled && j.chunk.Samples > 0 {
		if err := startLabels(s.files.opts.Labels, s.reader.Header()); err != nil {
			return err
		}
		s.noteFirstSample(j.chunk)
	}
	if s.previewed < maxPreviewed && !s.reader.Header().Pipe { // a pipe may yet tell the kernel's build ID
		s.preloadKernelSymbols(j.chunk)
	}
	s.current.jobs = append(s.current.jobs, j)
	if s.previous.resident+s.current.resident >= s.waitingBudget {
		return j.chunk.Park()
	}
	s.current.resident += j.chunk.Size()
	return nil
}

// noteFirstSample records the first sample's time, which a pipe's header lacks.
func (s *scanner) noteFirstSample(chunk *perfdata.Chunk) {
	var first perfdata.Sample
	if cursor, err := chunk.Cursor(); err == nil && cursor.Next(&first) {
		s.times.include(first.Time)
	}
	s.sampled = true
}

// maxPreviewed is how many samples preloadKernelSymbols looks at.
const maxPreviewed = 2000

// preloadKernelSymbols starts to load the kernel's symbols at its first sample, while the
// workers still wait for the first rounds to end.
func (s *scanner) preloadKernelSymbols(chunk *perfdata.Chunk) {
	cursor, err := chunk.Cursor()
	kernel := s.timeline.Kernel()
	for sample := new(perfdata.Sample); err == nil && s.previewed < maxPreviewed && cursor.Next(sample); s.previewed++ {
		if sample.Mode == perfdata.ModeKernel && kernel != nil {
			s.files.loader.Finder().SetKernel(kernel)
			s.files.get(kernel)
			s.previewed = maxPreviewed
		}
	}
}

func (s *scanner) endRound() {
	if header := s.reader.Header(); stateOf(header) != s.applied {
		s.applyHeader(header)
	}
	slices.SortFunc(s.side, func(a, b sideRecord) int { return a.at.Compare(b.at) })
	safe := 0
	for ; safe < len(s.side) && s.side[safe].at.Time <= s.previous.newest; safe++ {
		s.version = s.timeline.Apply(s.side[safe].record, s.side[safe].at)
	}
	s.side = slices.Delete(s.side, 0, safe)

	s.files.loader.Finder().SetKernel(s.timeline.Kernel())
	if s.inTimeOrder {
		orderJobs(s.previous.jobs, s.current.jobs, s.previous.newest)
	}
	var running parallelism
	if s.running != nil {
		running = s.running.advance(s.previous.newest)
	}
	for _, j := range s.previous.jobs {
		j.running = running
		j.version, j.events, j.chains = s.version, s.events, chainRounds{s.previous.earlierChains, s.current.chains}
		s.ready = append(s.ready, j)
	}
	s.startRound()
}

func (s *scanner) applyHeader(header *perfdata.Header) {
	s.applied, s.events = stateOf(header), stackFormatsOf(header)
	s.files.loader.SetHeader(header)
}

// headerState changes when a pipe's header does in a way that bears on samples.
type headerState struct {
	events, buildIDs int
	release, arch    string
}

func stateOf(h *perfdata.Header) headerState {
	return headerState{len(h.Events), len(h.BuildIDs), h.OSRelease, h.Arch}
}

func lacksRecordTimes(events []*perfdata.Event) bool {
	return len(events) == 0 || events[0].Flags&perfdata.FlagSampleIDAll == 0 ||
		!slices.ContainsFunc(events, func(e *perfdata.Event) bool { return e.SampleFields&perfdata.SampleTime != 0 })
}
