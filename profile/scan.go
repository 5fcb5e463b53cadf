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
	chunk    *perfdata.Chunk
	version  dso.Version
	clock    clock
	counters counterValues // as they stood before the chunk; nil when no event reads any
	events   []eventTraits
	chains   chainRounds // the chunk's round and its neighbours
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
	sources  *sources
	jobs     chan<- []job
	tuning

	side              []sideRecord // not yet applied
	previous, current round
	version           dso.Version
	batch             []job
	batchSize         int
	counters          counterValues
	learnt            headerState
	events            []eventTraits
	stats             Stats
	scouted           int
	losses            losses
	pauses            pauses
	times             TimeRange // of the side records, the first sample and the newest
	sampled           bool

	// awaitEnd makes the rest of a stream one long round. A stream may be live, and
	// then the files that name its JIT code are still being written.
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

func newScanner(r *perfdata.Reader, timeline *dso.Timeline, sources *sources, jobs chan<- []job, tune tuning) *scanner {
	s := &scanner{reader: r, timeline: timeline, sources: sources, jobs: jobs, tuning: tune}
	s.stats.LostSamples = map[int]uint64{}
	s.current.chains = &chainRound{}
	s.startRound()
	return s
}

func (s *scanner) startRound() {
	ended := s.current
	ended.chains.next = &chainRound{}
	s.previous, s.current = ended, round{newest: ended.newest, chains: ended.chains.next, earlierChains: ended.chains}
}

func (s *scanner) run() error {
	s.learn(s.reader.Header())
	for {
		chunk, err := s.reader.NextChunk(s.chunkSize)
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			err = s.add(chunk)
		}
		if err != nil {
			return err
		}
		if progress := s.sources.opts.Progress; progress != nil {
			progress(s.reader.Progress())
		}
	}
	// The end makes both open rounds safe.
	s.previous.newest, s.current.newest = math.MaxUint64, math.MaxUint64
	s.endRound()
	s.endRound()
	s.send()
	s.times.include(s.reader.Header().FirstSample)
	s.stats.Duration, s.stats.Throttled = durationOf(s.times.To-s.times.From), s.pauses.total()
	return nil
}

func (s *scanner) add(chunk *perfdata.Chunk) error {
	events := s.reader.Header().Events
	j := job{chunk: chunk, clock: clock{untimed: isUntimed(events), now: s.previous.newest + 1}}
	s.current.newest = max(s.current.newest, chunk.Newest)
	for _, record := range chunk.Side {
		s.times.include(record.When().Time)
		s.addSide(record, j.clock)
	}
	chunk.Side = nil
	s.times.To = max(s.times.To, chunk.Newest)
	if chunk.Samples == 0 {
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
	if header := s.reader.Header(); header.Pipe && header.Modified.IsZero() && !s.awaitEnd {
		s.awaitEnd = s.sources.wantsJITFile(record)
	}
	switch r := record.(type) {
	case *perfdata.Lost:
		s.losses.add(r, &s.stats)
	case *perfdata.Throttle:
		s.pauses.add(r)
	case *perfdata.DeferredCallchain:
		if s.sources.opts.Stacks {
			s.current.chains.add(r)
		}
	default:
		switch {
		case c.untimed:
			s.version = s.timeline.Apply(record, c.ofSample(record.When()))
		case record.When().Time == 0 && !s.reader.Header().Pipe: // the state at the start, for scout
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
	if !s.sampled {
		s.noteFirstSample(j.chunk)
	}
	if s.scouted < maxScouted && !s.reader.Header().Pipe { // a pipe may yet tell the kernel's build ID
		s.scout(j.chunk)
	}
	s.current.jobs = append(s.current.jobs, j)
	if s.previous.resident+s.current.resident >= s.waitingBudget {
		return j.chunk.Park()
	}
	s.current.resident += j.chunk.Size()
	return nil
}

// noteFirstSample stands in for the time that a pipe's header lacks.
func (s *scanner) noteFirstSample(chunk *perfdata.Chunk) {
	var first perfdata.Sample
	if cursor, err := chunk.Cursor(); err == nil && cursor.Next(&first) {
		s.times.include(first.Time)
	}
	s.sampled = true
}

// maxScouted is how many samples scout looks at.
const maxScouted = 2000

// scout starts to load the kernel's symbols at its first sample, while the
// workers still wait for the first rounds to end.
func (s *scanner) scout(chunk *perfdata.Chunk) {
	cursor, err := chunk.Cursor()
	kernel := s.timeline.Kernel()
	for sample := new(perfdata.Sample); err == nil && s.scouted < maxScouted && cursor.Next(sample); s.scouted++ {
		if sample.Mode == perfdata.ModeKernel && kernel != nil {
			s.sources.loader.Finder().SetKernel(kernel)
			s.sources.get(kernel)
			s.scouted = maxScouted
		}
	}
}

func (s *scanner) endRound() {
	if header := s.reader.Header(); stateOf(header) != s.learnt {
		s.learn(header)
	}
	slices.SortFunc(s.side, func(a, b sideRecord) int { return a.at.Compare(b.at) })
	safe := 0
	for ; safe < len(s.side) && s.side[safe].at.Time <= s.previous.newest; safe++ {
		s.version = s.timeline.Apply(s.side[safe].record, s.side[safe].at)
	}
	s.side = slices.Delete(s.side, 0, safe)

	s.sources.loader.Finder().SetKernel(s.timeline.Kernel())
	for _, j := range s.previous.jobs {
		j.version, j.events, j.chains = s.version, s.events, chainRounds{s.previous.earlierChains, s.current.chains}
		s.batch = append(s.batch, j)
		if s.batchSize += j.chunk.Size(); s.batchSize >= s.chunkSize/2 {
			s.send()
		}
	}
	s.startRound()
}

func (s *scanner) learn(header *perfdata.Header) {
	s.learnt, s.events = stateOf(header), traitsOf(header)
	s.sources.loader.SetHeader(header)
}

// send passes on the batch. Batching keeps the cost of tiny rounds down.
func (s *scanner) send() {
	s.jobs <- s.batch
	s.batch, s.batchSize = nil, 0
}

// headerState changes when a pipe's header does in a way that bears on samples.
type headerState struct {
	events, buildIDs int
	release, arch    string
}

func stateOf(h *perfdata.Header) headerState {
	return headerState{len(h.Events), len(h.BuildIDs), h.OSRelease, h.Arch}
}

func isUntimed(events []*perfdata.Event) bool {
	return len(events) == 0 || events[0].Flags&perfdata.FlagSampleIDAll == 0 ||
		!slices.ContainsFunc(events, func(e *perfdata.Event) bool { return e.SampleFields&perfdata.SampleTime != 0 })
}
