package reportcmd

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/command/input"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

var errNoTimes = errors.New("the samples have no times, which this format needs: record with perfrep record, or with perf record -T")

// printTimeline is printReport for the formats that keep the order of time.
func (r *Command) printTimeline(c *console.Console, recording *perfdata.Reader) (console.Status, error) {
	if err := r.resolveForHeader(recording.Header()); err != nil {
		return console.NoResult, err
	}
	b := &timelineBuilder{options: r.options, filter: report.NewFilter(r.options), waiting: r.input.Waiting}
	if r.output.event != "" {
		var err error
		if b.onlyEvent, err = input.PickEvent(recording.Header(), "--event", r.output.event); err != nil {
			return console.NoResult, r.input.Explain(err)
		}
	}
	needs := r.withReadOptions(recording.Header(), r.output.format.needs(r.options))
	reading, endProgress := r.showProgress(c, &needs)
	p, status, err := r.input.StreamWithWaits(reading, recording, needs, b.addRecording)
	endProgress()
	if err != nil {
		return console.NoResult, err
	}
	if err := b.check(p); err != nil {
		return console.NoResult, r.explain(err, p)
	}
	b.timeline.Title = r.title()

	built := &results{command: r, profile: p, unnamed: b.unnamedFiles(p)}
	r.gatherAdvice(built)
	built.advice = append(built.advice, b.waitWarnings()...)
	err = r.write(c, func(w io.Writer) error { return r.output.format.writeTimeline(w, &b.timeline) })
	return max(status, r.advise(c, built)), err
}

// check says why nothing is shown, or which filter names nothing.
func (b *timelineBuilder) check(p *profile.Profile) error {
	// A thread that only waited passes --tid, though the filter has kept no sample.
	if !b.timeline.IsEmpty() && len(b.options.Filter.DSOs) == 0 {
		return nil
	}
	err := b.filter.Err(p)
	if b.onlyEvent != "" && b.hasOtherEvents && errors.Is(err, report.ErrNoSamples) {
		return fmt.Errorf("--event: %s has no samples", b.onlyEvent)
	}
	if err == nil && b.timeline.IsEmpty() {
		return report.ErrNoSamples
	}
	return err
}

// unnamedFiles is [report.Stacks.Unnamed] for the samples that are shown.
func (b *timelineBuilder) unnamedFiles(p *profile.Profile) []report.UnnamedFile {
	inSum := filesInSum(p)
	flat, anyThread := *p, new(profile.Thread)
	for _, f := range b.sampled {
		frame := *f.Frame
		frame.File = inSum(frame.File)
		for i, weight := range f.weights {
			event := slices.IndexFunc(p.Header.Events, func(e *perfdata.Event) bool { return e.Name == b.timeline.Events[i].Name })
			if weight.Samples > 0 && event >= 0 {
				flat.Samples = append(flat.Samples, profile.Sample{
					Event: event, Thread: anyThread, CPU: -1, Frame: profile.FrameID(len(flat.Frames)), Count: weight.Samples, Period: weight.Period,
				})
			}
		}
		flat.Frames = append(flat.Frames, frame)
	}
	stacks, err := report.BuildStacks(&flat, report.Options{Names: b.options.Names})
	if err != nil { // there are only waits
		return nil
	}
	return stacks.Unnamed
}

// filesInSum returns a function that finds p's file for a stream's. They differ
// if p is the sum of several recordings, whose files also have the listed build IDs.
func filesInSum(p *profile.Profile) func(*dso.File) *dso.File {
	byPath := map[string][]*dso.File{}
	for _, f := range p.Files {
		byPath[f.Path] = append(byPath[f.Path], f)
	}
	return func(f *dso.File) *dso.File {
		if f == nil || slices.Contains(byPath[f.Path], f) {
			return f
		}
		for _, other := range byPath[f.Path] {
			if p.Unnamed[other] != nil && (f.BuildID == "" || f.BuildID == other.BuildID) {
				return other
			}
		}
		return f
	}
}
