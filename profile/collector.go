package profile

import (
	"slices"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/sys/mmap"
	"github.com/perfrep/perfrep/perfdata"
)

// A collector is the sink that keeps each sample, and sorts those of a chunk by time.
type collector struct {
	*stackResolver
	run *sortedRun // that is being filled
}

// A sortedRun is the resolved samples of one job.
type sortedRun struct {
	job       job
	samples   []runSample
	locations []Location
	err       error
	done      chan struct{} // receives once a worker has filled in the above

	// The stream's place in the run. A sample is decoded anew, which costs less than keeping it.
	use     BranchUse
	next    int
	cursor  perfdata.Cursor
	decoded perfdata.Sample
}

type runSample struct {
	at       perfdata.Moment
	comm     string
	period   uint64
	offset   dso.Offset
	frame    FrameID
	event    int32
	from, to int32  // in locations
	branch   uint16 // 1 + the index of the branch that it stands for, or 0
	named    bool   // the thread has a comm
	isSide   bool   // it stands for the job's side record number from, and not for a sample
}

// isSorted is true of most runs, which come from one CPU's buffer.
func (run *sortedRun) isSorted() bool {
	for i := 1; i < len(run.samples); i++ {
		if run.samples[i].at.Time < run.samples[i-1].at.Time || run.samples[i].at.Position < run.samples[i-1].at.Position {
			return false
		}
	}
	return true
}

// decode decodes the next sample, which a worker has found to be whole.
func (run *sortedRun) decode() error {
	run.cursor.Seek(run.samples[run.next].at.Position)
	run.cursor.Next(&run.decoded)
	run.cursor.Expand(&run.decoded)
	if i := int(run.samples[run.next].branch); i > 0 {
		run.use.narrow(&run.decoded, i-1)
	}
	return nil
}

func newCollector(r *resolver, frames *frameSet) *collector {
	c := &collector{stackResolver: newStackResolver(r, frames)}
	c.withLocations = true
	return c
}

func (c *collector) add(s *perfdata.Sample, t *task, event int, period uint64, j *job) {
	if event >= len(c.largest) || period > c.largest[event].period {
		c.noteLargest(s, t, event, period)
	}
	if c.opts.Branches.replacesSamples() {
		c.addBranches(s, t, event, j)
		return
	}
	frame := c.resolveLeaf(s, t)
	if c.opts.Stacks {
		c.resolveStack(s, t, j) // a stream can't wait for a chain that comes later
	}
	c.keep(s, t, event, period, frame, j)
}

// addBranches keeps a sample for each branch or block.
func (c *collector) addBranches(s *perfdata.Sample, t *task, event int, j *job) {
	for i, b := range s.Branches {
		period := uint64(1)
		if c.opts.Branches == EachBlock {
			if b, period = c.blockAt(s, t, i, j); period == 0 {
				continue
			}
		}
		target := perfdata.Sample{Moment: s.Moment, IP: b.To, Mode: c.modeWithin(s, t, b.To)}
		c.keep(&target, t, event, period, c.resolveLeaf(&target, t), j)
		c.run.samples[len(c.run.samples)-1].branch = uint16(i + 1)
	}
}

// keep adds a sample to the run, with the stack that was just built.
func (c *collector) keep(s *perfdata.Sample, t *task, event int, period uint64, frame FrameID, j *job) {
	run := c.run
	from := len(run.locations)
	run.locations = append(run.locations, c.locations...)
	run.samples = append(run.samples, runSample{
		at: j.clock.ofSample(s.Moment), comm: t.view.Comm, named: t.view.Named, period: period, offset: c.mappingOf(t, s.Mode, s.IP).fileOffset(s.IP),
		frame: frame, event: int32(event), from: int32(from), to: int32(len(run.locations)),
	})
}

// fill resolves and sorts the samples of a run's job.
func (w *worker) fill(run *sortedRun) {
	w.collector.run, run.use = run, w.opts.Branches
	run.err = mmap.Guard(func() error { return w.do(&run.job) })
	for i, record := range run.job.side {
		run.samples = append(run.samples, runSample{at: run.job.clock.ofSample(record.When()), isSide: true, from: int32(i)})
	}
	// Stable, for the events of a sample that read several counters.
	if !run.isSorted() {
		slices.SortStableFunc(run.samples, func(a, b runSample) int { return a.at.Compare(b.at) })
	}
	run.done <- struct{}{}
}
