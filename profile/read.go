package profile

import (
	"cmp"
	"errors"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/perfdata"
)

// tuning holds the sizes that divide the work. None of them affects the result.
type tuning struct {
	chunkSize int // bytes that a worker takes at a time
	// waitingBudget is how many bytes of records may wait in memory for their
	// round to become safe. Streams get more, since theirs then go to disk.
	waitingBudget int
}

var defaultTuning = tuning{chunkSize: 1 << 20, waitingBudget: 48 << 20}

// Read reads a recording to its end and returns its profile.
//
// The calling goroutine scans the input, keeps the [dso.Timeline], and hands
// chunks of samples to workers as soon as all that can precede them is known.
// Each worker sums into tables of its own, which are merged at the end.
func Read(r *perfdata.Reader, opts Options) (*Profile, error) {
	return read(r, opts, defaultTuning)
}

func read(r *perfdata.Reader, opts Options, tune tuning) (*Profile, error) {
	header := r.Header()
	if header.Dir != "" && opts.Search.KcoreDir == "" {
		opts.Search.KcoreDir = filepath.Join(header.Dir, "kcore_dir")
	}
	resolver, err := dso.NewResolver(opts.Search)
	if err != nil {
		return nil, err
	}
	sources := newSources(resolver, opts.Named)
	defer sources.close()
	timeline := dso.NewTimeline(header)

	workers := make([]*worker, cmp.Or(max(opts.Workers, 0), runtime.GOMAXPROCS(0)))
	jobs := make(chan []job, len(workers))
	var running sync.WaitGroup
	for i := range workers {
		workers[i] = newWorker(&opts, timeline, sources)
		running.Go(func() { workers[i].run(jobs) })
	}
	scan := &scanner{reader: r, timeline: timeline, resolver: resolver, tuning: tune, jobs: jobs}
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
	p.Stats.Records, p.Stats.EventSamples = r.Counts()
	merge(p, workers, timeline)
	return p, nil
}

// errShrank is the cause of a fault in mapped memory.
var errShrank = errors.New("a file was cut short while it was being read")
