package input

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/input/source"
	"github.com/perfrep/perfrep/internal/waits"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// Waiting holds the options that make Read weigh by the time that threads waited.
type Waiting struct {
	OffCPU bool
	waits.Options
}

// IsOn reports whether waits are counted.
func (w *Waiting) IsOn() bool { return w.OffCPU || w.Wall }

// Check refuses options that don't go together.
func (w *Waiting) Check() error {
	switch {
	case w.OffCPU && w.Wall:
		return errors.New("give --off-cpu or --wall, not both")
	case len(w.States) > 0 && !w.IsOn():
		return errors.New("--state needs --off-cpu or --wall")
	case w.OffCPU && slices.Contains(w.States, waits.Running):
		return errors.New("--state running needs --wall")
	}
	return nil
}

// WaitingOptions returns --off-cpu, --wall and --state.
func (in *Recordings) WaitingOptions() []cli.Option {
	const states = "running blocked preempted waiting"
	w := &in.Waiting
	return []cli.Option{
		cli.Bool("off-cpu", "weigh by the nanoseconds that threads waited", &w.OffCPU).AddedIn(1),
		cli.Bool("wall", "weigh by the nanoseconds that they ran or waited", &w.Wall).AddedIn(1),
		cli.Var("state", "STATES", "count only these, such as blocked or preempted", &w.States, parseStates).Offering(cli.Words(states)).AddedIn(1),
	}
}

func parseStates(list string) (states []waits.State, err error) {
	all := []waits.State{waits.Running, waits.Blocked, waits.Preempted, waits.Waiting}
	for word := range strings.SplitSeq(list, ",") {
		i := slices.IndexFunc(all, func(s waits.State) bool { return s.String() == word })
		if i < 0 {
			return nil, fmt.Errorf("%q is not running, blocked, preempted or waiting", word)
		}
		states = append(states, all[i])
	}
	return states, nil
}

// readWaits returns the function that sums a recording's waits, and warns of what they lack.
func (in *Recordings) readWaits(c *console.Console) source.ReadFunc {
	return func(r *perfdata.Reader, opts profile.Options) (*profile.Profile, error) {
		p, warnings, err := waits.Read(r, opts, in.Waiting.Options)
		for _, warning := range warnings {
			c.Say("warning: %s: %s", in.Name(), warning)
		}
		return p, err
	}
}

// ReadWaits reads the one recording again, as --off-cpu would. It needs Reread, and leaves damage to the first reading.
func (in *Recordings) ReadWaits(opts profile.Options) (p *profile.Profile, warnings []string, err error) {
	r, err := in.Source.Reopen()
	if err != nil {
		return nil, nil, err
	}
	defer r.Close()
	read := func(r *perfdata.Reader, opts profile.Options) (p *profile.Profile, err error) {
		p, warnings, err = waits.Read(r, opts, in.Waiting.Options)
		return p, err
	}
	p, _, err = in.readBy(read, &console.Console{Stderr: io.Discard}, r, opts, nil)
	return p, warnings, err
}
