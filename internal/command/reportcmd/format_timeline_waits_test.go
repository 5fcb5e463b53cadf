package reportcmd

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/perfdata"
)

// oneWait returns a recording of a thread that is sampled at 1 s, is blocked from 2 s to 5 s, and is sampled at 6 s.
func oneWait(t *testing.T) io.Reader {
	t.Helper()
	const software, contextSwitches = 1, 3
	const fields = perfdata.SampleIdentifier | perfdata.SampleIP | perfdata.SampleTID | perfdata.SampleTime | perfdata.SamplePeriod
	var data bytes.Buffer
	w, err := perfdata.NewWriter(&data, &perfdata.Header{Arch: "x86_64", Pipe: true, Events: []*perfdata.Event{
		{Name: "cpu-clock", Type: software, IDs: []uint64{1}, SampleFields: fields, Flags: perfdata.FlagSampleIDAll | perfdata.FlagContextSwitch},
		{Name: "context-switches", Type: software, Config: contextSwitches, IDs: []uint64{2}, SampleFields: fields, Flags: perfdata.FlagSampleIDAll},
	}})
	if err != nil {
		t.Fatal(err)
	}
	at := func(ns uint64) perfdata.Moment { return perfdata.Moment{Time: ns} }
	sample := func(event int, ns uint64) perfdata.Record {
		return &perfdata.Sample{Moment: at(ns), Event: event, Mode: perfdata.ModeUser, PID: 7, TID: 7, IP: 0x1000, Period: 1}
	}
	for _, record := range []perfdata.Record{
		&perfdata.Comm{Moment: at(1e9), PID: 7, TID: 7, Name: "app"},
		sample(0, 1e9), sample(1, 2e9-1),
		&perfdata.Switch{Moment: at(2e9), PID: 7, TID: 7, Out: true},
		&perfdata.Switch{Moment: at(5e9), PID: 7, TID: 7},
		sample(0, 6e9),
	} {
		if err := w.Write(record); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return &data
}

func TestTimelineKeepsTheStackOfAWaitThatTimeCuts(t *testing.T) {
	for times, want := range map[string]string{
		"3,7":         "[unknown][blocked]=2000000000 [unknown]=1",
		"3,4":         "[unknown][blocked]=1000000001", // both ends count, as in --off-cpu
		"3.5,4 3,3.7": "[unknown][blocked]=1000000001",
		"5,7":         "[unknown]=1",
	} {
		r := New()
		if _, err := r.Describe().Parse([]string{"-i", "-", "--format", "speedscope", "--time", times}); err != nil {
			t.Fatal(err)
		}
		var out bytes.Buffer
		if _, err := r.Run(&console.Console{Stdin: oneWait(t), Stdout: &out, Stderr: io.Discard}, nil); err != nil {
			t.Fatal(err)
		}
		var file struct {
			Shared   struct{ Frames []struct{ Name string } }
			Profiles []struct {
				Samples [][]int
				Weights []int64
			}
		}
		if err := json.Unmarshal(out.Bytes(), &file); err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, p := range file.Profiles {
			for i, frames := range p.Samples {
				var stack strings.Builder
				for _, frame := range frames {
					stack.WriteString(file.Shared.Frames[frame].Name)
				}
				if len(frames) > 0 { // otherwise it is a gap
					got = append(got, fmt.Sprintf("%s=%d", &stack, p.Weights[i]))
				}
			}
		}
		if got := strings.Join(got, " "); got != want {
			t.Errorf("--time %s: got %s, want %s", times, got, want)
		}
	}
}
