package profile

import (
	"cmp"
	"fmt"
	"runtime"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/unwind"
)

// tuning holds the sizes that divide the work. None of them affects the result.
type tuning struct {
	chunkSize int // bytes that a worker takes at a time
	// waitingBudget is how many bytes of records may wait in memory for their
	// round to become safe.
	waitingBudget int
}

var defaultTuning = tuning{chunkSize: 1 << 20, waitingBudget: 12 << 20}

// maxWorkers is as many as one scanner can keep busy.
const maxWorkers = 16

// usualWorkers leaves a CPU to the scanner when it must inflate.
func usualWorkers(header *perfdata.Header) int {
	cpus := runtime.GOMAXPROCS(0)
	if header.ZstdLevel != 0 {
		cpus--
	}
	return min(max(cpus, 1), maxWorkers)
}

// A pipeline is what [Read] and a [Stream] have in common: a scanner that makes
// jobs, workers that resolve them, and the files and frames that those share.
type pipeline struct {
	opts     *Options
	timeline *dso.Timeline
	files    *fileSet
	frames   *frameSet
	scanner  *scanner
	workers  []*worker
}

// newPipeline leaves it to the caller to give the workers sinks, and to close the files.
func newPipeline(r *perfdata.Reader, opts Options, tune tuning) (*pipeline, error) {
	if err := cmp.Or(opts.Branches.check(r.Header().Events), opts.checkCompletion(r.Header())); err != nil {
		return nil, err
	}
	loader, err := opts.Cache.newLoader(opts.Search)
	if err != nil {
		return nil, err
	}
	if times := Union(opts.Times); len(times) > 0 { // empty ranges keep nothing, but no ranges would keep all
		opts.Times = times
	}
	pl := &pipeline{opts: &opts, timeline: dso.NewTimeline(r.Header()), files: newFileSet(loader, &opts), frames: newFrameSet()}
	pl.timeline.UseJITDumps(pl.files.jitDump)
	pl.scanner = newScanner(r, pl.timeline, pl.files, tune)
	for range cmp.Or(max(opts.Workers, 0), usualWorkers(r.Header())) {
		pl.workers = append(pl.workers, &worker{resolver: *pl.newResolver()})
	}
	if err := pl.prepareLabels(); err != nil {
		pl.files.close()
		return nil, err
	}
	return pl, nil
}

func (pl *pipeline) newResolver() *resolver {
	return &resolver{opts: pl.opts, timeline: pl.timeline, files: pl.files, known: map[*dso.File]*sampledFile{}, unwinds: map[unwind.End]uint64{}}
}

// profile returns all of the result but frames and samples, once the workers have stopped.
func (pl *pipeline) profile() *Profile {
	r := pl.scanner.reader
	p := &Profile{
		Header: r.Header(), Files: pl.timeline.Files(), Comms: pl.timeline.Comms(),
		Unnamed: map[*dso.File]error{}, Stats: pl.scanner.stats, Damage: r.Damage(),
	}
	p.Stats.Records, p.Stats.Unwinds = r.Counts(), map[unwind.End]uint64{}
	var malformed uint64
	for _, w := range pl.workers {
		malformed += w.malformed
		for end, count := range w.unwinds {
			p.Stats.Unwinds[end] += count
		}
	}
	if malformed > 0 {
		p.Damage = append(p.Damage, fmt.Errorf("%d samples were skipped: their fields overrun their records", malformed))
	}
	return p
}
