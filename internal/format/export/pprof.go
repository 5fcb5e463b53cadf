package export

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	pprof "github.com/google/pprof/profile"
	"github.com/klauspost/compress/gzip"

	"github.com/perfrep/perfrep/internal/obj/elffile"
	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/report"
)

// Pprof writes the stacks of the recording that h describes as a gzipped profile.proto.
func Pprof(w io.Writer, h *perfdata.Header, s *report.Stacks) error {
	p := &pprof.Profile{DurationNanos: signed(h.LastSample - min(h.FirstSample, h.LastSample))}
	if !h.ClockWall.IsZero() && h.FirstSample != 0 {
		p.TimeNanos = h.ClockWall.UnixNano() + int64(h.FirstSample-h.ClockTime)
	}
	addSampleTypes(p, h, s.Events)

	code, unit := newPprofCode(p, h, s.Frames), fitValues(p, s.Events)
	stacks := map[*pprof.Mapping]int{} // that begin in each
	for _, stack := range s.Samples {
		stacks[code.stack(stack.Frames)[0].Mapping]++
	}
	putProgramFirst(p, stacks)

	packed := gzip.NewWriter(w)
	out, err := newPprofWriter(packed, p)
	if err != nil {
		return err
	}
	var labels []byte
	values := make([]int64, len(p.SampleType))
	for i, stack := range s.Samples {
		if i == 0 || stack.Origin != s.Samples[i-1].Origin {
			labels = out.appendLabels(labels[:0], pprofLabels(s.Origins[stack.Origin], s.Labels[stack.Origin]))
		}
		clear(values)
		values[stack.Event] = signed(stack.Period / unit[stack.Event])
		if stack.Event == 0 && len(values) > len(s.Events) {
			values[len(s.Events)] = signed(stack.Samples)
		}
		out.addSample(code.stack(stack.Frames), values, labels)
	}
	return errors.Join(out.flush(), packed.Close())
}

// fitValues returns what to divide each event's periods by, since pprof sums them with a sign.
func fitValues(p *pprof.Profile, events []report.Event) []uint64 {
	return each(events, func(e report.Event) uint64 {
		if e.Total.Period <= math.MaxInt64 {
			return 1
		}
		p.Comments = append(p.Comments, fmt.Sprintf("The values of %s are halved, to fit in 63 bits.", printable.String(e.Name)))
		return 2
	})
}

func addSampleTypes(p *pprof.Profile, h *perfdata.Header, events []report.Event) {
	const samples = "samples"
	taken := map[string]int{samples: 1}
	for _, event := range events {
		// Pyroscope and Parca join a profile's types with colons.
		name := strings.ReplaceAll(printable.String(event.Name), ":", "_")
		if taken[name]++; taken[name] > 1 {
			name = fmt.Sprintf("%s_%d", name, taken[name])
		}
		unit := "count"
		if slices.ContainsFunc(h.Events, func(e *perfdata.Event) bool { return e.Name == event.Name && e.IsClock() }) {
			unit = "nanoseconds"
		}
		p.SampleType = append(p.SampleType, &pprof.ValueType{Type: name, Unit: unit})
	}
	if events[0].Total.Samples > 0 { // go build -pgo looks for this type
		p.SampleType = append(p.SampleType, &pprof.ValueType{Type: samples, Unit: "count"})
	}
	// pprof would show the last. A value is a sum of periods already, so there is nothing to scale it by.
	p.DefaultSampleType, p.PeriodType, p.Period = p.SampleType[0].Type, new(*p.SampleType[0]), 1
}

// pprofLabels has the IDs as strings: they are names, not amounts.
func pprofLabels(o report.Origin, others []report.Label) map[string]string {
	labels := map[string]string{"comm": printable.String(o.Comm), "pid": strconv.Itoa(int(o.PID)), "tid": strconv.Itoa(int(o.TID))}
	for _, label := range others {
		labels[label.Key.String()] = printable.String(label.Value)
	}
	return labels
}

// putProgramFirst moves the busiest executable to where pprof expects the main binary.
func putProgramFirst(p *pprof.Profile, stacks map[*pprof.Mapping]int) {
	rank := func(m *pprof.Mapping) int {
		if !strings.HasPrefix(m.File, "/") || elffile.IsLibraryName(m.File) {
			return -1
		}
		return stacks[m]
	}
	slices.SortStableFunc(p.Mapping, func(a, b *pprof.Mapping) int { return rank(b) - rank(a) })
}

func signed(n uint64) int64 { return int64(min(n, math.MaxInt64)) }
