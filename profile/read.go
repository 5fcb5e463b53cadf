package profile

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/perfdata"
)

// tuning holds the sizes that divide the work. None of them affects the result.
type tuning struct {
	chunkSize int // bytes that a worker takes at a time
	// waitingBudget is how many bytes of records may wait in memory for their
	// round to become safe.
	waitingBudget int
}

var defaultTuning = tuning{chunkSize: 1 << 20, waitingBudget: 20 << 20}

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

// queueLength returns how many batches the scanner may get ahead by. Tracers
// wait while symbols load, which is the time to scan and above all to inflate.
func queueLength(header *perfdata.Header, opts *Options) int {
	switch {
	case header.ZstdLevel != 0:
		return 64
	case !opts.needsTracer():
		return 0
	case slices.ContainsFunc(traitsOf(header), func(e eventTraits) bool { return e.dumpsStack }):
		return 16 // dumps take no time to scan, so more would only hold memory
	}
	return 48
}

// ErrDamaged means that part of a recording couldn't be read. It is the one error
// that comes with a profile: that of the rest, whose [Profile.Damage] has the details.
var ErrDamaged = errors.New("the recording is damaged")

// ReadFile is [Read] for the recording that [perfdata.Open] finds at a path.
func ReadFile(path string, opts Options) (*Profile, error) {
	r, err := perfdata.Open(path)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return Read(r, opts)
}

// Read reads a recording to its end and returns its profile, which stays valid
// after r is closed. A file that lends no names is no error: see [Profile.Unnamed].
// To accept a recording that was cut short or corrupted, test for [ErrDamaged].
func Read(r *perfdata.Reader, opts Options) (*Profile, error) {
	p, err := read(r, opts, defaultTuning)
	if err == nil && len(p.Damage) > 0 {
		err = fmt.Errorf("%w: %w", ErrDamaged, p.Damage[0])
	}
	return p, err
}

// read scans the input on the calling goroutine, keeps the timeline of mappings,
// and hands chunks of samples to workers as soon as all that can precede them is
// known. Each worker sums into tables of its own, which are merged at the end.
func read(r *perfdata.Reader, opts Options, tune tuning) (*Profile, error) {
	header := r.Header()
	loader, err := opts.Cache.newLoader(opts.Search)
	if err != nil {
		return nil, err
	}
	sources := newSources(loader, &opts)
	defer sources.close()
	timeline := dso.NewTimeline(header)
	timeline.UseJITDumps(sources.jitDump)

	workers := make([]*worker, cmp.Or(max(opts.Workers, 0), usualWorkers(header)))
	jobs := make(chan []job, len(workers)+queueLength(header, &opts))
	scan := newScanner(r, timeline, sources, jobs, tune)
	frames := newFrameSet()
	var running sync.WaitGroup
	for i := range workers {
		workers[i] = newWorker(&opts, timeline, sources, frames)
		running.Go(func() {
			workers[i].run(jobs)
			workers[i].finish(scan.previous.chains) // the scanner is done with it once jobs is closed
		})
	}
	err = guard(scan.run)
	close(jobs)
	running.Wait()
	for _, w := range workers {
		err = cmp.Or(err, w.err)
	}
	if err != nil {
		return nil, err
	}

	p := &Profile{Header: header, Files: timeline.Files(), Comms: timeline.Comms(), Stats: scan.stats, Damage: r.Damage()}
	p.Stats.Records = r.Counts()
	if err := merge(p, workers, frames, scan.times.To); err != nil {
		return nil, err
	}
	return p, nil
}
