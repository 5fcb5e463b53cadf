package input

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// Switching names the events whose samples start and stop the counting of all samples.
type Switching struct {
	on, off string
	shown   bool // the samples that switch count too
}

// IsOn reports whether there is such an event.
func (s Switching) IsOn() bool { return s.on != "" || s.off != "" }

// SwitchOptions returns --switch-on, --switch-off and --show-on-off-events.
func (in *Recordings) SwitchOptions() []cli.Option {
	return []cli.Option{
		cli.String("switch-on", "EVENT", "count only what follows a sample of EVENT", &in.Switching.on),
		cli.String("switch-off", "EVENT", "stop counting at a sample of EVENT", &in.Switching.off),
		cli.Bool("show-on-off-events", "count the samples that switch, too", &in.Switching.shown),
	}
}

// A trigger is a sample of an event that switches on, off or both ways.
type trigger struct {
	perfdata.Moment
	on, off bool
}

// switchedOn returns the parts of times during which counting is on. If times is empty, that is all of the recording.
func (in *Recordings) switchedOn(h *perfdata.Header, times []profile.TimeRange) ([]profile.TimeRange, error) {
	s := in.Switching
	on, errOn := pickSwitch(h, "--switch-on", s.on)
	off, errOff := pickSwitch(h, "--switch-off", s.off)
	if err := cmp.Or(errOn, errOff); err != nil {
		return nil, err
	}
	var triggers []trigger
	timed := true
	err := in.Source.EachSample(func(sample *perfdata.Sample) bool {
		timed = sample.Event < len(on) && h.Events[sample.Event].SampleFields&perfdata.SampleTime != 0
		if timed && sample.Time != 0 && (on[sample.Event] || off[sample.Event]) {
			triggers = append(triggers, trigger{sample.Moment, on[sample.Event], off[sample.Event]})
		}
		return timed
	})
	switch {
	case err != nil:
		return nil, err
	case !timed:
		return nil, errors.New("--switch-on and --switch-off need the time of each sample: record with perf record --timestamp")
	case s.on != "" && !slices.ContainsFunc(triggers, func(t trigger) bool { return t.on }):
		return nil, fmt.Errorf("--switch-on: %s has no samples, so counting never starts", s.on)
	}
	slices.SortFunc(triggers, func(a, b trigger) int { return a.Compare(b.Moment) })
	ranges := Ranges(profile.Union(s.ranges(triggers))).intersect(keptTimes(times))
	if len(ranges) == 0 || !in.Waiting.IsOn() && !in.hasSampleWithin(ranges) {
		return nil, errors.New("no sample is left by --switch-on and --switch-off: perfrep script -F time,event shows when each event fired")
	}
	return ranges, nil
}

// pickSwitch tells for each event whether an option names it.
func pickSwitch(h *perfdata.Header, option, wanted string) ([]bool, error) {
	picked := make([]bool, len(h.Events))
	if wanted == "" {
		return picked, nil
	}
	name, err := PickEvent(h, option, wanted)
	if err != nil {
		return nil, fmt.Errorf("%w: add it to perf record with -e", err)
	}
	for i, event := range h.Events {
		picked[i] = event.Name == name
	}
	return picked, nil
}

// ranges returns, in order, the spans in which counting is on.
func (s Switching) ranges(triggers []trigger) (ranges []profile.TimeRange) {
	margin := uint64(1) // leaves out the trigger's own nanosecond
	if s.shown {
		margin = 0
	}
	counting, from := s.on == "", uint64(0)
	for _, t := range triggers {
		switch {
		case !counting && t.on:
			counting, from = true, t.Time+margin
		case counting && t.off:
			if counting = false; from <= t.Time-margin {
				ranges = append(ranges, profile.TimeRange{From: from, To: t.Time - margin})
			}
		}
	}
	if counting {
		ranges = append(ranges, profile.TimeRange{From: from, To: math.MaxUint64})
	}
	return ranges
}

// hasSampleWithin is true if the recording can't be read, so that the read which follows reports why.
func (in *Recordings) hasSampleWithin(ranges Ranges) (found bool) {
	err := in.Source.EachSample(func(s *perfdata.Sample) bool {
		found = ranges.Overlaps(s.Time, s.Time)
		return !found
	})
	return found || err != nil
}
