package profile

import (
	"container/heap"
	"errors"
	"iter"
	"math"
	"sync"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/number/capped"
	"github.com/perfrep/perfrep/internal/sys/mmap"
	"github.com/perfrep/perfrep/perfdata"
)

// A Stream gives the samples of a recording one by one, resolved, in order of
// time. Its memory depends on the recorded code and on the size of a round, not
// on the number of samples. It is for one goroutine.
//
// Unlike [Read], a Stream can't take back what it has given, or wait for the end:
//   - A thread that has no name yet is called ":tid".
//   - A sample whose deferred call chain comes more than a round later has only its kernel frames.
//   - A record that the recorder wrote more than a round late comes out of order.
//   - A file that changes meanwhile may give wrong names. [Profile.Unnamed] then has it as damaged.
//   - Periods are as recorded, even if their sum overflows.
//
// It does wait for the end of a pipe in which JIT code appears, since the files
// that name such code are still being written, and for the end of an --overwrite recording.
//
// Of the [Options], ByThread and ByCPU have no effect.
type Stream struct {
	pl    *pipeline
	named denseMap[FrameID, *Frame] // nil until asked for

	jobs    []job        // not yet given to a worker
	given   []*sortedRun // to the workers, in order
	open    openRuns
	spare   []*sortedRun
	sample  ResolvedSample
	job     *job           // of sample
	locator *stackResolver // made when first needed
	err     error

	onRecord func(perfdata.Record)
	now      perfdata.Moment // of the record that it was last given

	counts, periods []uint64 // by event: the sums of what was given
	complete        bool     // all samples were

	queue   chan *sortedRun
	running sync.WaitGroup // the workers
}

// A ResolvedSample is one recorded sample, with its thread's name and its frames.
type ResolvedSample struct {
	// Sample is the record. If it has counter readings, it comes once for each counter that rose.
	Sample *perfdata.Sample
	// Event and Period are the record's, or else that counter's and what it gained.
	Event  int
	Period uint64

	Comm string
	// Location is that of the sampled instruction. Its frame is never an inlined one.
	Location
	// Stack is as in [Sample]. The frames that one address stands for are next to each other.
	Stack []Location
}

// A Location is an address in a sample, and a frame that it stands for.
type Location struct {
	Address perfdata.Address
	Offset  dso.Offset // in the frame's file
	Frame   FrameID    // for [Stream.Frame]
}

// Small chunks stay in the CPU's cache between a worker and the reader of the stream.
var streamTuning = tuning{chunkSize: 128 << 10, waitingBudget: defaultTuning.waitingBudget}

// NewStream returns a stream of the rest of r, which must stay open until the stream is closed.
func NewStream(r *perfdata.Reader, opts Options) (*Stream, error) {
	return newStream(r, opts, streamTuning)
}

func newStream(r *perfdata.Reader, opts Options, tune tuning) (*Stream, error) {
	pl, err := newPipeline(r, opts, tune)
	if err != nil {
		return nil, err
	}
	pl.scanner.inTimeOrder = true
	for _, w := range pl.workers {
		w.collector = newCollector(&w.resolver, pl.frames)
	}
	return &Stream{pl: pl}, nil
}

// Samples returns an iterator that can be used once. Each sample is valid until
// the next. An error ends it early: see [Stream.Close].
//
// The records lie in a mapped file, as in [perfdata.Reader.NextChunk].
func (s *Stream) Samples() iter.Seq[*ResolvedSample] {
	return func(yield func(*ResolvedSample) bool) {
		if s.err != nil {
			return
		}
		s.startWorkers()
		defer s.stopWorkers()
		for s.dispatch(); s.err == nil && len(s.given) > 0; s.dispatch() {
			if watermark := s.openNextRun(); s.err != nil || !s.yieldUpTo(watermark, yield) {
				return
			}
		}
		if s.err == nil {
			s.complete = s.yieldUpTo(math.MaxUint64, yield)
		}
	}
}

// runsPerWorker is how far the workers may get ahead of the reader of the stream.
const runsPerWorker = 4

func (s *Stream) startWorkers() {
	queue := make(chan *sortedRun, runsPerWorker*len(s.pl.workers))
	for _, w := range s.pl.workers {
		s.running.Go(func() {
			for run := range queue {
				w.fill(run)
			}
		})
	}
	s.queue = queue
}

func (s *Stream) stopWorkers() {
	if s.queue != nil {
		close(s.queue)
		s.queue = nil
	}
	s.running.Wait()
}

// dispatch fills the workers' queue, and scans as far as that takes.
func (s *Stream) dispatch() {
	for s.err == nil && len(s.given) < cap(s.queue) {
		if len(s.jobs) == 0 {
			if len(s.given) > 0 && s.pl.scanner.mayBlock() {
				return // what is at hand must not wait for more input
			}
			s.jobs, s.err = mmap.Guarded(s.pl.scanner.next)
		}
		if len(s.jobs) == 0 {
			return
		}
		run := &sortedRun{done: make(chan struct{}, 1)}
		if n := len(s.spare); n > 0 {
			run, s.spare = s.spare[n-1], s.spare[:n-1]
		}
		run.job, s.jobs[0], s.jobs, s.given = s.jobs[0], job{}, s.jobs[1:], append(s.given, run)
		s.queue <- run
	}
}

// openNextRun opens the next run once it is resolved, and returns its watermark.
func (s *Stream) openNextRun() (watermark uint64) {
	run := s.given[0]
	<-run.done
	s.given, s.err, watermark = s.given[1:], run.err, run.job.watermark
	if s.err == nil {
		run.cursor, s.err = run.job.chunk.Cursor()
	}
	if len(run.samples) > 0 {
		heap.Push(&s.open, run)
	} else {
		s.recycle(run)
	}
	return watermark
}

func (s *Stream) recycle(run *sortedRun) {
	run.job.chunk.Release()
	*run = sortedRun{samples: run.samples[:0], locations: run.locations[:0], done: run.done}
	s.spare = append(s.spare, run)
}

// yieldUpTo gives the samples of the open runs that are older than a watermark,
// or all for the highest. It reports whether to go on.
func (s *Stream) yieldUpTo(watermark uint64, yield func(*ResolvedSample) bool) bool {
	for len(s.open) > 0 {
		run := s.open[0]
		next := &run.samples[run.next]
		if next.at.Time >= watermark && watermark != math.MaxUint64 {
			break
		}
		if next.isSide {
			s.visitSide(run.job.side[next.from], next.at)
		} else if s.load(run, next); s.err == nil && !yield(&s.sample) {
			return false
		}
		if s.err != nil {
			return false
		}
		if run.next++; run.next < len(run.samples) {
			s.open.advanceFirst()
		} else {
			s.recycle(heap.Pop(&s.open).(*sortedRun))
		}
	}
	return true
}

// load makes a run's next sample the stream's.
func (s *Stream) load(run *sortedRun, next *runSample) {
	s.err, s.job = mmap.Guard(run.decode), &run.job
	for int(next.event) >= len(s.counts) {
		s.counts, s.periods = append(s.counts, 0), append(s.periods, 0)
	}
	s.counts[next.event]++
	s.periods[next.event] = capped.Add(s.periods[next.event], next.period)
	s.sample = ResolvedSample{
		Sample: &run.decoded, Event: int(next.event), Period: next.period, Comm: next.comm,
		Location: Location{run.decoded.IP, next.offset, next.frame}, Stack: run.locations[next.from:next.to:next.to],
	}
	if !next.named {
		s.sample.Comm = unnamedThread(run.decoded.TID)
	}
}

func (s *Stream) visitSide(record perfdata.Record, at perfdata.Moment) {
	s.now = perfdata.Moment{Time: at.Time, Position: at.Position + 1} // so that the record itself counts
	s.onRecord(record)
}

// OnRecord has the iterator of [Stream.Samples] call visit for each of the records
// that [perfdata.Chunk.Side] lists, switches included, in its place among the samples.
// Call it first.
func (s *Stream) OnRecord(visit func(perfdata.Record)) {
	s.onRecord, s.pl.scanner.keepsSide = visit, true
	s.pl.scanner.reader.IncludeSwitches()
}

// OnEveryRecord is [Stream.OnRecord] with the records of [perfdata.Reader.IncludeAll].
func (s *Stream) OnEveryRecord(visit func(perfdata.Record)) {
	s.OnRecord(visit)
	s.pl.scanner.reader.IncludeAll()
}

// Options returns those that the stream was made with. It applies their CPUs and
// Times only to samples, and leaves the records of [Stream.OnRecord] to the caller.
func (s *Stream) Options() Options { return *s.pl.opts }

// Header returns the header of the recording, as far as that has been read.
func (s *Stream) Header() *perfdata.Header { return s.pl.scanner.reader.Header() }

var errClosed = errors.New("the stream is closed")

// Close frees the stream's files. It returns a profile of the input so far that has
// no samples and no frames, but tells of damage, losses and missing names.
func (s *Stream) Close() (*Profile, error) {
	err := s.err
	if errors.Is(err, errClosed) {
		return nil, err
	}
	s.err = errClosed
	s.stopWorkers()
	defer s.pl.files.close()
	if err != nil {
		return nil, err
	}
	p := s.pl.profile()
	for _, frame := range s.named {
		if frame != nil {
			p.Frames = append(p.Frames, *frame)
		}
	}
	if s.complete {
		if err := (&merger{Profile: p, pipeline: s.pl}).findOutliers(s.counts, s.periods); err != nil {
			return nil, err
		}
	}
	s.pl.files.explainUnnamed(p)
	s.pl.files.dropStaleNames(p)
	p.Frames = nil // they are not where their IDs say
	return withDamage(p, nil)
}
