package waits

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

const (
	ms     = 1_000_000
	origin = 10_000 * ms
	fields = perfdata.SampleIdentifier | perfdata.SampleIP | perfdata.SampleTID | perfdata.SampleTime | perfdata.SamplePeriod
)

func at(millis uint64) perfdata.Moment { return perfdata.Moment{Time: origin + millis*ms} }

func in(tid, cpu int32, millis uint64) *perfdata.Switch {
	return &perfdata.Switch{Moment: at(millis), PID: 1, TID: tid, CPU: cpu}
}

func out(tid, cpu int32, millis uint64) *perfdata.Switch {
	return &perfdata.Switch{Moment: at(millis), PID: 1, TID: tid, CPU: cpu, Out: true}
}

func preempt(tid, cpu int32, millis uint64) *perfdata.Switch {
	return &perfdata.Switch{Moment: at(millis), PID: 1, TID: tid, CPU: cpu, Out: true, Preempted: true}
}

func cpuWide(s *perfdata.Switch) *perfdata.Switch {
	s.CPUWide = true
	return s
}

// tick is a sample of 1 ms of running.
func tick(tid, cpu int32, millis uint64) *perfdata.Sample {
	return &perfdata.Sample{Moment: at(millis), Mode: perfdata.ModeUser, IP: 0xc, PID: 1, TID: tid, CPU: cpu, Period: ms}
}

// leave is the sample at a switch.
func leave(tid, cpu int32, millis uint64, ip perfdata.Address) *perfdata.Sample {
	return &perfdata.Sample{Moment: at(millis), Event: 1, Mode: perfdata.ModeUser, IP: ip, PID: 1, TID: tid, CPU: cpu, Period: 1}
}

func switchEvents(more perfdata.SampleField) []*perfdata.Event {
	return []*perfdata.Event{
		{Name: "cpu-clock", IDs: []uint64{1}, Type: software, SampleFields: fields | more, Flags: perfdata.FlagSampleIDAll | perfdata.FlagContextSwitch},
		{Name: "cs", IDs: []uint64{2}, Type: software, Config: contextSwitches, Period: 1, SampleFields: fields | more, Flags: perfdata.FlagSampleIDAll},
	}
}

func recording(t *testing.T, events []*perfdata.Event, records []perfdata.Record) *perfdata.Reader {
	t.Helper()
	var data bytes.Buffer
	w, err := perfdata.NewWriter(&data, &perfdata.Header{Events: events, Pipe: true, CPUsOnline: 2, CPUsPresent: 2})
	check(t, err)
	for _, record := range records {
		check(t, w.Write(record))
	}
	check(t, w.Close())
	r, err := perfdata.NewReader(&data)
	check(t, err)
	t.Cleanup(func() { r.Close() })
	return r
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// milliseconds sums a profile by "thread state address".
func milliseconds(p *profile.Profile) map[string]uint64 {
	sums := map[string]uint64{}
	for _, s := range p.Samples {
		sums[fmt.Sprintf("%d %s %x", s.Thread.TID, p.LabelSets[s.Labels][0].Text, uint64(p.Frames[s.Frame].Offset))] += s.Period / ms
	}
	return sums
}

var byState = profile.Options{ByThread: true, Labels: []profile.Label{{Name: StateLabel}}}

func TestRead(t *testing.T) {
	type records = []perfdata.Record
	lost := func(millis uint64) *perfdata.Lost { return &perfdata.Lost{Moment: at(millis), Count: 9} }
	ordinary := records{
		tick(1, 0, 0), leave(1, 0, 1, 0xa), out(1, 0, 1), in(1, 1, 31), tick(1, 1, 32), leave(1, 1, 33, 0xb), preempt(1, 1, 33), in(1, 1, 38),
	}
	for name, test := range map[string]struct {
		records records
		which   Options
		times   []profile.TimeRange
		cpus    []int
		noCPU   bool
		want    map[string]uint64
		warning string
	}{
		"blocked and preempted": {records: ordinary, want: map[string]uint64{"1 blocked a": 30, "1 preempted b": 5}},
		"wall":                  {records: ordinary, which: Options{Wall: true}, want: map[string]uint64{"1 blocked a": 30, "1 preempted b": 5, "1 running c": 2}},
		"one state":             {records: ordinary, which: Options{States: []State{Preempted}}, want: map[string]uint64{"1 preempted b": 5}},
		"one CPU":               {records: ordinary, cpus: []int{0}, want: map[string]uint64{"1 blocked a": 30}},
		"overlapping times within a wait": {
			records: ordinary, times: []profile.TimeRange{{From: at(15).Time, To: at(25).Time}, {From: at(10).Time, To: at(20).Time}},
			want: map[string]uint64{"1 blocked a": 15},
		},
		"open at the end": {records: records{leave(1, 0, 0, 0xa), out(1, 0, 0), tick(2, 0, 70)}, want: map[string]uint64{"1 blocked a": 70}},
		"from before the start": {
			records: records{tick(1, 0, 0), &perfdata.Fork{Moment: at(5), PID: 1, TID: 3, ParentPID: 1, ParentTID: 1}, in(3, 1, 6), in(2, 1, 40)},
			want:    map[string]uint64{"2 waiting 0": 40},
		},
		"a stack serves one wait": {
			records: records{leave(1, 0, 0, 0xa), out(1, 0, 0), in(1, 0, 10), out(1, 0, 11), in(1, 0, 31)},
			want:    map[string]uint64{"1 blocked a": 10, "1 blocked 0": 20},
		},
		"each thread has its own stack": {
			records: records{leave(1, 0, 0, 0xa), leave(2, 1, 0, 0xb), out(1, 0, 0), out(2, 1, 0), in(2, 0, 7), in(1, 1, 9)},
			want:    map[string]uint64{"1 blocked a": 9, "2 blocked b": 7},
		},
		"no wait after an exit": {records: records{&perfdata.Exit{Moment: at(0), PID: 1, TID: 1}, out(1, 0, 1), tick(2, 0, 50)}},
		"one CPU of two was recorded": {
			records: records{cpuWide(out(1, 0, 0)), cpuWide(in(1, 0, 9))}, want: map[string]uint64{"1 blocked 0": 9}, warning: "only 1 of 2 CPUs",
		},
		"both CPUs were recorded": {records: records{cpuWide(out(1, 0, 0)), cpuWide(in(1, 1, 9))}, want: map[string]uint64{"1 blocked 0": 9}},
		"two switches out":        {records: records{out(1, 0, 0), out(1, 0, 50), in(1, 0, 52)}, want: map[string]uint64{"1 blocked 0": 2}},
		"a loss ends what is certain": {
			records: records{out(1, 0, 0), tick(2, 0, 10), lost(500), in(1, 0, 500), out(1, 0, 501), in(1, 0, 504)},
			want:    map[string]uint64{"1 blocked 0": 13}, warning: "1 waits were cut short",
		},
		"a loss that is told after the wait ended on another CPU": {
			records: records{out(1, 0, 0), tick(2, 0, 10), in(1, 1, 3000), lost(9000), tick(2, 0, 9000)},
			want:    map[string]uint64{"1 blocked 0": 10}, warning: "1 waits were cut short",
		},
		"a loss on an unknown CPU": {
			records: records{out(1, 0, 0), tick(2, 0, 10), lost(5000), in(1, 0, 5000)}, noCPU: true, warning: "1 waits were cut short",
		},
		"a loss that is told only at the end": {
			records: records{out(1, 0, 0), tick(2, 0, 10), tick(3, 1, 900), &perfdata.Lost{Count: 9}},
			want:    map[string]uint64{"1 blocked 0": 10}, warning: "1 waits were cut short",
		},
	} {
		t.Run(name, func(t *testing.T) {
			events, opts := switchEvents(perfdata.SampleCPU), byState
			if opts.Times, opts.CPUs = test.times, test.cpus; test.noCPU {
				events = switchEvents(0)
			}
			p, warnings, err := Read(recording(t, events, test.records), opts, test.which)
			check(t, err)
			if got := milliseconds(p); !maps.Equal(got, test.want) {
				t.Errorf("got %v, want %v", got, test.want)
			}
			if got := strings.Join(warnings, "\n"); !strings.HasPrefix(got, test.warning) || test.warning == "" && got != "" {
				t.Errorf("got the warnings %q, want %q", got, test.warning)
			}
		})
	}
}

func TestOnlyTheLongestWaitsAreKeptForTheEnd(t *testing.T) {
	const many = 3 * maxLongWaits
	s := newSum(&Join{switches: true}, profile.Options{}, Options{})
	s.add(&Span{State: Blocked, Start: ms, Length: 900 * ms})
	for i := range uint64(many) {
		s.add(&Span{State: Blocked, Start: origin + i*2*ms, Length: ms})
	}
	if len(s.long) > maxLongWaits {
		t.Errorf("%d waits are kept", len(s.long))
	}
	s.join.losses.add(loss{from: 11 * ms, to: 1000 * ms})
	if s.finish(); s.samples[0].Count != many+1 || s.samples[0].Period != (many+10)*ms {
		t.Errorf("got %+v, want every short wait and 10 ms of the long one", s.samples)
	}
}

func TestReadTakesWaitsFromBPF(t *testing.T) {
	event := &perfdata.Event{
		Name: "offcpu-time", IDs: []uint64{1}, Type: software, Config: bpfOutput, SampleFields: fields | perfdata.SampleRaw, Flags: perfdata.FlagSampleIDAll,
	}
	wait := func(when perfdata.Moment, length, ip uint64) perfdata.Record {
		raw, err := binary.Append(nil, binary.LittleEndian, []uint64{1<<32 | 1, length, 2, uint64(perfdata.ContextUser), ip, 0})
		check(t, err)
		return &perfdata.Sample{Moment: when, PID: 9, TID: 9, Period: 1, Raw: append(raw, 0, 0, 0, 0)}
	}
	records := []perfdata.Record{wait(at(900), 600*ms, 0xa), wait(perfdata.Moment{Time: 1<<64 - 1<<32}, 70*ms, 0xb)}
	opts := byState
	for _, want := range []map[string]uint64{{"1 blocked a": 600, "1 blocked b": 70}, {"1 blocked a": 100}} {
		p, _, err := Read(recording(t, []*perfdata.Event{event}, records), opts, Options{})
		check(t, err)
		if got := milliseconds(p); !maps.Equal(got, want) {
			t.Errorf("in %v: got %v, want %v", opts.Times, got, want)
		}
		opts.Times = []profile.TimeRange{{To: at(400).Time}}
	}
}

func TestARecordingWithoutSwitches(t *testing.T) {
	events, records := switchEvents(0), []perfdata.Record{tick(1, 0, 0), leave(1, 0, 1, 0xa)}
	events[0].Flags &^= perfdata.FlagContextSwitch
	if _, _, err := Read(recording(t, events, records), byState, Options{}); err == nil || !strings.Contains(err.Error(), "perfrep record --off-cpu") {
		t.Errorf("got %v, want advice on how to record", err)
	}
	r := recording(t, events, records)
	stream, err := profile.NewStream(r, profile.Options{})
	check(t, err)
	var got []string
	for span := range NewJoin(stream, r.Header()).Spans() {
		got = append(got, fmt.Sprint(span.State, span.Length))
	}
	_, err = stream.Close()
	if check(t, err); strings.Join(got, ", ") != "running 1000000, running 0" {
		t.Errorf("got %q, want just the samples", got)
	}
}
