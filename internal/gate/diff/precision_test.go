package diff

import (
	"fmt"
	"slices"
	"testing"

	"github.com/perfrep/perfrep/internal/gate/verdict"
	"github.com/perfrep/perfrep/internal/waits"
	"github.com/perfrep/perfrep/profile"
)

// From 40 to 48 ms is within the noise of 1 ms samples, but far beyond that of timed waits.
func TestWallClockTimeIsOnlyAsPreciseAsItsSamples(t *testing.T) {
	for state, want := range map[waits.State]Verdict{waits.Running: Pass, waits.Blocked: Regression} {
		for _, children := range []bool{false, true} {
			var runs Runs
			for i := range 10 {
				side := Side(i % 2)
				in := stacks{"app:main;app:work": 40 + 8*uint64(side)}.recording(true, 0, 0)
				p := in.Profile
				p.Header.Events[0].Name = waits.WallEvent
				p.Labels, p.LabelSets = []string{waits.StateLabel}, [][]profile.LabelValue{{{Text: state.String()}}}
				runs.Add(side, fmt.Sprint("run", i), in)
			}
			r, err := Compare(&runs, Options{Children: children, Thresholds: verdict.Defaults})
			if err != nil {
				t.Fatal(err)
			}
			if r.Verdict() != want {
				t.Errorf("%v, children %v: want %s, got\n%s", state, children, want, r.Text(true))
			}
		}
	}
}

func TestWallClockTimeIsReadWithStates(t *testing.T) {
	for event, want := range map[string]bool{waits.WallEvent: true, waits.OffCPUEvent: false, "": false} {
		if got := slices.ContainsFunc(Options{Event: event}.ProfileOptions().Labels, isState); got != want {
			t.Errorf("for the event %q, the state is read: %v", event, got)
		}
	}
}
