package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/perfrep/perfrep/internal/input/source"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

func (in *input) open(c *console) (r *perfdata.Reader, err error) {
	if in.several != nil {
		return in.openSeveral(c)
	}
	if err := in.openSource(in.path, c.stdin); err != nil {
		return nil, err
	}
	return in.source.Reader, nil
}

// close frees what open has opened.
func (in *input) close() {
	if in.several == nil {
		in.source.Close()
		return
	}
	for _, s := range in.several.streams {
		s.Close()
	}
}

// openSource opens the one recording. The path "-" is stdin.
func (in *input) openSource(path string, stdin io.Reader) (err error) {
	if f, ok := stdin.(*os.File); ok && path == "-" && isTerminal(f) {
		return in.explain(errors.New("it is a terminal: pipe a recording into it, or name one with -i"))
	}
	in.source, err = source.Open(path, stdin, in.search, in.twice || in.times.IsRelative())
	return in.explain(err)
}

// read returns the profile that opts describes, and warns of any damage.
func (in *input) read(c *console, r *perfdata.Reader, opts profile.Options) (*profile.Profile, status, error) {
	if in.several != nil {
		return in.readSeveral(c, opts)
	}
	return in.readAnd(c, r, opts, func(*profile.Profile, source.Files) error { return nil })
}

// readAnd is like read, and calls use while the recorded files can still be found.
func (in *input) readAnd(c *console, r *perfdata.Reader, opts profile.Options, use func(*profile.Profile, source.Files) error) (*profile.Profile, status, error) {
	if err := in.checkSearch(); err != nil {
		return nil, statusNoResult, err
	}
	h := r.Header()
	hasCPU := func(e *perfdata.Event) bool { return e.SampleFields&perfdata.SampleCPU != 0 }
	if len(in.cpus) > 0 && !slices.ContainsFunc(h.Events, hasCPU) {
		return nil, statusNoResult, errors.New("--cpu: the samples don't say their CPU: record with --sample-cpu")
	}
	times, err := in.timeRanges(h)
	if err != nil {
		return nil, statusNoResult, fmt.Errorf("--time: %w", err)
	}
	found, release, err := in.source.Files()
	if err != nil {
		return nil, statusNoResult, err
	}
	defer release()
	opts.CPUs, opts.Times, opts.Cache = in.cpus, times, in.shared
	p, err := found.Read(r, opts)
	if err != nil {
		return nil, statusNoResult, in.explain(err)
	}
	if in.source.Damage != nil {
		p.Damage = slices.Insert(p.Damage, 0, in.source.Damage)
	}
	err = use(p, found)
	return p, in.sayFlaws(c, r, p), err
}

// sayFlaws tells what was left unread, and returns the status that this calls for.
func (in *input) sayFlaws(c *console, r *perfdata.Reader, p *profile.Profile) status {
	for _, note := range r.Notes() {
		c.say("note: %s: %s", in.name(), note)
	}
	if len(p.Damage) == 0 {
		return statusDone
	}
	for _, damage := range p.Damage {
		c.say("warning: %v", in.explain(damage))
	}
	return statusDamaged
}

// timeRanges settles --time. Percentages need the times of the first and last
// samples, which cost a pass over the recording where its header lacks them.
func (in *input) timeRanges(h *perfdata.Header) ([]profile.TimeRange, error) {
	if !in.times.IsRelative() || h.FirstSample < h.LastSample {
		return in.times.Ranges(h.FirstSample, h.LastSample), nil
	}
	first, last, err := in.source.SampleSpan()
	return in.times.Ranges(first, last), err
}

// checkSamples says why a recording has no samples at all, if that is so.
func checkSamples(p *profile.Profile) error {
	var why string
	switch records := p.Stats.Records; {
	case records[perfdata.TypeSample] > 0:
		return nil
	case records[perfdata.TypeStatConfig] > 0:
		why = "it holds the counts of perf stat record: read it with perf stat report, or sample with perf record"
	case records[perfdata.TypeAuxtraceInfo] > 0 || records[perfdata.TypeAuxtrace] > 0:
		why = "it holds only a hardware trace: turn that into samples with perf inject --itrace=i100us -i FILE -o NEW"
	case len(p.Damage) > 0:
		why = "none is left in what could be read: record again, or get a whole copy"
	default:
		why = "the event never fired while recording: record for longer, or with a higher -F"
	}
	return fmt.Errorf("%w: %s", report.ErrNoSamples, why)
}
