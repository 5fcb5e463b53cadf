package diffcmd

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/command/flags"
	"github.com/perfrep/perfrep/internal/gate/diff"
	"github.com/perfrep/perfrep/internal/gate/pairs"
	"github.com/perfrep/perfrep/internal/input/record"
	"github.com/perfrep/perfrep/internal/sys/safefile"
)

// recordOptions holds the options of diff --run.
type recordOptions struct {
	enabled  bool
	sampling flags.Sampling
	pairs    pairs.Options
	maxTime  time.Duration

	needsRun bool // an option was given that means nothing without --run
}

func (r *recordOptions) options() []cli.Option {
	options := []cli.Option{
		cli.Bool("together", "run both at once on one CPU, so that noise hits them alike", &r.pairs.Together),
		cli.Var("max-time", "SECONDS", "start no pair that would end later than this (60); one that takes twice as long is killed", &r.maxTime, parseDuration),
		cli.String("keep", "DIR", "keep the recordings, in DIR/base and DIR/head", &r.pairs.Keep),
		r.sampling.FrequencyOption("F,freq"),
		r.sampling.PeriodOption("count"),
		r.sampling.CallersOption("g,callers"),
		r.sampling.CallGraphOption("call-graph"),
	}
	for i := range options {
		options[i] = options[i].SetsFlag(&r.needsRun).AddedIn(1)
	}
	return append([]cli.Option{cli.Bool("run", "run the commands BASE and HEAD in pairs, with DWARF stacks, until there is a verdict", &r.enabled).AddedIn(1)}, options...)
}

// parseDuration takes seconds, or a number with a unit.
func parseDuration(text string) (time.Duration, error) {
	withUnit := text
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		withUnit += "s"
	}
	d, err := time.ParseDuration(withUnit)
	if err != nil || d <= 0 {
		return 0, fmt.Errorf("%q is not a time such as 90, 2.5 or 5m", text)
	}
	return d, nil
}

// takeCommands parses the operands and the values of -e, if they are for --run.
func (r *recordOptions) takeCommands(commands, events []string) (err error) {
	switch {
	case !r.enabled && r.needsRun:
		return errors.New("--together, --max-time, --keep and the options for sampling need --run")
	case !r.enabled:
		return nil
	case len(commands) != 2:
		return errors.New("--run needs two commands, each in quotes, such as --run 'old/app input' 'new/app input'")
	}
	if len(events) > 0 {
		if err := r.sampling.AddEvents(strings.Join(events, ",")); err != nil {
			return fmt.Errorf("--event: %w", err)
		}
	}
	if r.pairs.Base, err = pairs.ParseCommand(commands[0]); err == nil {
		r.pairs.Head, err = pairs.ParseCommand(commands[1])
	}
	return err
}

// compareCommands records pairs until there is a verdict, or time is up.
func (d *Command) compareCommands(c *console.Console, _ []string) (*diff.Result, error) {
	if err := d.checkOutput(); err != nil {
		return nil, err
	}
	if keep := d.recording.pairs.Keep; keep != "" {
		unlock, err := safefile.LockFolders(filepath.Join(keep, "base"), filepath.Join(keep, "head"))
		if err != nil {
			return nil, fmt.Errorf("--keep: %w", err)
		}
		defer unlock()
	}
	signals, release := console.CatchSignals()
	defer release()
	recorder, err := d.recording.newRecorder(c, signals)
	if err != nil {
		return nil, err
	}
	defer recorder.Close()

	limit, start := d.recording.maxTime, time.Now()
	var current atomic.Int64
	if console.IsCapableTerminal(c.Stderr) {
		var end func()
		c, end = c.StartProgress(func() string {
			return fmt.Sprintf("Pair %d: %s of %g s at most", current.Load(), console.ProgressBar(float64(time.Since(start))/float64(limit)), limit.Seconds())
		})
		defer end()
	}
	// A pair that has begun may run over, but one that hangs must not hold up CI.
	deadline := start.Add(max(2*limit, limit+10*time.Second))
	comparison := diff.Sequential{Options: d.options}
	for count := 1; ; count++ {
		current.Store(int64(count))
		base, head, err := recorder.Next(deadline)
		if errors.Is(err, pairs.ErrDeadline) {
			return nil, fmt.Errorf("%w: if it needs longer, raise --max-time", err)
		}
		if err != nil {
			return nil, err
		}
		for side, path := range []string{diff.Base: base, diff.Head: head} {
			if err := d.addRecorded(c, &comparison.Runs, diff.Side(side), path, count); err != nil {
				return nil, err
			}
		}
		if elapsed := time.Since(start); elapsed+elapsed/time.Duration(count) > limit {
			return comparison.LastLook(limit)
		}
		if result, err := comparison.Look(); result != nil || err != nil {
			return result, err
		}
		runtime.GC() // now, rather than beside the next run
	}
}

func (d *Command) addRecorded(c *console.Console, runs *diff.Runs, side diff.Side, path string, number int) error {
	in := d.inputAt(path)
	if d.recording.pairs.Keep == "" { // the file is about to go
		in.Alias = fmt.Sprintf("%s run %d", side, number)
	}
	return d.readRecording(c, in, path, nil, runs, side)
}

// checkOutput finds a mistyped -o before a minute of runs is lost to it.
func (d *Command) checkOutput() error {
	if info, err := os.Stat(d.output); d.output == "-" || err == nil && info.Mode()&fs.ModeNamedPipe != 0 {
		return nil // a pipe must be opened only once
	}
	file, err := console.CreateOutput(d.output, nil)
	if err != nil {
		return fmt.Errorf("--output: %w", err)
	}
	file.Discard()
	return nil
}

func (r *recordOptions) newRecorder(c *console.Console, signals <-chan os.Signal) (*pairs.Recorder, error) {
	sampler, err := r.sampling.NewRecorder(record.WholeStacks()) // most libraries have no frame pointers
	if err != nil {
		return nil, err
	}
	for _, note := range sampler.Notes {
		c.Say("note: %s", note)
	}
	r.pairs.Signals = signals
	recorder, err := pairs.New(sampler, r.pairs)
	if err != nil {
		return nil, err
	}
	for _, warning := range recorder.Warnings {
		c.Say("warning: %s", warning)
	}
	return recorder, nil
}
