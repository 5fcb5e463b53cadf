// Package pairs records two commands in pairs of runs, so that what slows the
// machine for a while slows both alike.
package pairs

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/perfrep/perfrep/internal/input/record"
	"github.com/perfrep/perfrep/internal/sys/safefile"
)

// Options says what to record, and how.
type Options struct {
	Base, Head Command
	// Together runs both sides at once on one CPU, rather than in turns.
	Together bool
	// Keep, unless empty, is a folder whose subfolders base and head get the runs.
	Keep string
	// Signals stop the commands.
	Signals <-chan os.Signal
}

// ErrDeadline means that a pair was not complete in time.
var ErrDeadline = errors.New("time is up")

// A SignalError means that a signal interrupted a pair.
type SignalError struct{ Signal os.Signal }

func (e *SignalError) Error() string { return "stopped by a signal: " + e.Signal.String() }

// A Recorder records one pair after another.
type Recorder struct {
	// Warnings tell of files in [Options.Keep] that would be read as runs.
	Warnings []string

	recorder   *record.Recorder
	options    Options
	base, head *side
	headFirst  bool
	temporary  string   // the folder, if the runs aren't kept
	expired    []string // runs to delete before the next pair
}

// A side is the base or the head.
type side struct {
	Command
	name    string
	program string // its path
	series  *record.Series
}

func (s *side) String() string { return fmt.Sprintf("the %s command (%s)", s.name, s.Text) }

func (s *side) cannotStart(err error) error { return fmt.Errorf("%v can't start: %w", s, err) }

// New finds both programs and prepares the folders. The caller must close the recorder.
func New(recorder *record.Recorder, o Options) (_ *Recorder, err error) {
	r := &Recorder{
		recorder: recorder, options: o,
		base: &side{Command: o.Base, name: "base"}, head: &side{Command: o.Head, name: "head"},
	}
	for _, s := range r.sides() {
		if s.program, err = s.lookPath(); err != nil {
			return nil, s.cannotStart(err)
		}
	}
	if o.Keep == "" {
		if r.temporary, err = os.MkdirTemp("", safefile.TempPrefix); err != nil {
			return nil, fmt.Errorf("can't make a temporary folder: %w: set TMPDIR to a folder with room", err)
		}
	}
	for _, s := range r.sides() {
		if s.series, err = record.OpenSeries(filepath.Join(cmp.Or(o.Keep, r.temporary), s.name), false); err != nil {
			r.Close()
			return nil, safefile.ExplainTemp(err)
		}
		r.Warnings = append(r.Warnings, s.series.Warnings...)
	}
	return r, nil
}

// sides returns both in the order in which they start next.
func (r *Recorder) sides() [2]*side {
	if r.headFirst {
		return [2]*side{r.head, r.base}
	}
	return [2]*side{r.base, r.head}
}

// Next records a pair and returns the paths of its recordings. Unless they are
// kept, they last until the next call. The zero time is no deadline.
//
// When it returns, no command is running. The error of a command that failed
// ends with the last lines of its output.
func (r *Recorder) Next(deadline time.Time) (base, head string, err error) {
	for _, path := range r.expired {
		_ = os.Remove(path) // Close tries again
	}
	defer r.base.series.Discard()
	defer r.head.series.Discard()
	if err := r.recordPair(deadline); err != nil {
		return "", "", safefile.ExplainTemp(err)
	}
	if base, err = r.base.series.Commit(); err != nil {
		return "", "", err
	}
	if head, err = r.head.series.Commit(); err != nil {
		return "", "", errors.Join(err, os.Remove(base))
	}
	if r.temporary != "" {
		r.expired = []string{base, head}
	}
	r.headFirst = !r.headFirst // going first may help or harm
	return base, head, nil
}

// Close deletes the recordings, unless they are kept.
func (r *Recorder) Close() {
	if r.temporary != "" {
		_ = os.RemoveAll(r.temporary)
	}
}

func (r *Recorder) recordPair(deadline time.Time) error {
	sides := r.sides()
	first, second := newRun(sides[0]), newRun(sides[1])
	if r.options.Together {
		// Opening the events takes a while, so neither starts until both have.
		first.startAfter, second.startAfter = second.ready, first.started
		return r.recordAtOnce(deadline, first, second)
	}
	if err := r.recordAtOnce(deadline, first); err != nil {
		return err
	}
	return r.recordAtOnce(deadline, second)
}

// gracePeriod is the time that an interrupted command has to clean up.
const gracePeriod = time.Second

// recordAtOnce waits for all runs, and stops them at the first error.
func (r *Recorder) recordAtOnce(deadline time.Time, runs ...*run) (err error) {
	var timeUp, graceOver <-chan time.Time
	if !deadline.IsZero() {
		timeUp = time.After(time.Until(deadline))
	}
	ended := make(chan *run)
	for _, one := range runs {
		go func() {
			one.err = one.record(r.recorder, r.options.Together)
			ended <- one
		}()
	}
	stop := func(signal os.Signal) {
		for _, one := range runs {
			one.stop(signal)
		}
	}
	for len(runs) > 0 {
		select {
		case one := <-ended:
			runs = slices.DeleteFunc(runs, func(other *run) bool { return other == one })
			if err == nil && one.err != nil {
				err = one.err
				stop(os.Kill)
			}
		case <-timeUp:
			err = cmp.Or(err, deadlineError(runs))
			stop(os.Kill)
		case signal := <-r.options.Signals:
			err, graceOver = &SignalError{signal}, cmp.Or(graceOver, time.After(gracePeriod))
			stop(signal)
		case <-graceOver:
			stop(os.Kill)
		}
	}
	return err
}

func deadlineError(unfinished []*run) error {
	if len(unfinished) == 1 {
		return fmt.Errorf("%w, and %v has not ended", ErrDeadline, unfinished[0].side)
	}
	return fmt.Errorf("%w, and neither %v nor %v has ended", ErrDeadline, unfinished[0].side, unfinished[1].side)
}
