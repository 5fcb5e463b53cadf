package profile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/perfrep/perfrep/internal/sys/mmap"
	"github.com/perfrep/perfrep/perfdata"
)

// queueLength returns how many batches the scanner may get ahead by. Each holds memory.
func queueLength(header *perfdata.Header, opts *Options) int {
	switch {
	case header.ZstdLevel != 0:
		return 64 // inflating is the longest step, and must go on while the workers wait for symbols
	case opts.Stacks:
		return 2
	}
	return 0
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
	return withDamage(read(r, opts, defaultTuning))
}

func withDamage(p *Profile, err error) (*Profile, error) {
	if err == nil && len(p.Damage) > 0 {
		err = fmt.Errorf("%w: %w", ErrDamaged, p.Damage[0])
	}
	return p, err
}

// read scans the input on the calling goroutine, and hands chunks of samples to
// workers as soon as all that can precede them is known. Each worker sums into
// tables of its own, which are merged at the end.
func read(r *perfdata.Reader, opts Options, tune tuning) (*Profile, error) {
	if opts.Branches == CountBranches && !slices.ContainsFunc(r.Header().Events, hasBranches) {
		opts.Branches = IgnoreBranches // which is quicker
	}
	pl, err := newPipeline(r, opts, tune)
	if err != nil {
		return nil, err
	}
	defer pl.files.close()
	if opts.CPUTime {
		pl.measureCPUTime()
	}

	aggregators := make([]*aggregator, len(pl.workers))
	batches := make(chan []job, len(pl.workers)+queueLength(r.Header(), &opts))
	errs := make([]error, len(pl.workers))
	var running sync.WaitGroup
	for i, w := range pl.workers {
		aggregators[i] = newAggregator(&w.resolver, pl.frames)
		w.aggregator = aggregators[i]
		running.Go(func() { errs[i] = w.sum(batches, pl.scanner) })
	}
	err = mmap.Guard(func() error {
		for {
			jobs, err := pl.scanner.next()
			if len(jobs) == 0 {
				return err
			}
			batches <- jobs
		}
	})
	close(batches)
	running.Wait()
	if err = cmp.Or(err, cmp.Or(errs...)); err != nil {
		return nil, err
	}
	return merge(pl, aggregators)
}

// sum sums the samples of the jobs that it is given.
func (w *worker) sum(batches <-chan []job, scan *scanner) (err error) {
	for jobs := range batches {
		for i := range jobs {
			if j := &jobs[i]; err == nil {
				err = mmap.Guard(func() error {
					w.aggregator.completeDeferred(j.chains.last)
					return w.do(j)
				})
			}
			jobs[i].chunk.Release()
		}
	}
	return cmp.Or(err, mmap.Guard(func() error {
		w.aggregator.finish(scan) // the scanner has stopped, since batches is closed
		return nil
	}))
}
