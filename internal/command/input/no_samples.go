package input

import (
	"fmt"

	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// CheckSamples says why a recording has no samples at all, if that is so.
func CheckSamples(p *profile.Profile) error {
	var why string
	switch records := p.Stats.Records; {
	case records[perfdata.TypeSample] > 0 || len(p.Samples) > 0: // a wait needs no sample record
		return nil
	case records[perfdata.TypeStatConfig] > 0:
		why = "it holds the counts of perf stat record: read it with perf stat report, or sample with perf record"
	case records[perfdata.TypeAuxtraceInfo] > 0 || records[perfdata.TypeAuxtrace] > 0:
		why = "it holds only a hardware trace: turn that into samples with perf inject --itrace=i100us -i FILE -o NEW"
	case len(p.Damage) > 0:
		why = "none is left in what could be read: record again, or get a whole copy"
	case p.Stats.Lost > 0:
		why = "all were lost while recording: lower perf record's -F, or raise its -m"
	default:
		why = "the event never fired while recording: the program was asleep, its children did the work, or it ran too briefly for -F"
	}
	return fmt.Errorf("%w: %s", report.ErrNoSamples, why)
}

// ExplainFiltered is the error for a profile all of whose samples --cpu or --time dropped.
func (in *Recordings) ExplainFiltered(p *profile.Profile) error {
	if in.Times.Text == "" {
		return fmt.Errorf("%w are on the CPUs of --cpu: --sort cpu shows which have some", report.ErrNoSamples)
	}
	filters := "--time"
	if len(in.CPUs) > 0 {
		filters = "--cpu and --time"
	}
	first, last := p.Header.FirstSample, p.Header.LastSample
	if first == 0 {
		first, last = p.Stats.Start, p.Stats.Start+uint64(p.Stats.Duration)
	}
	if first == 0 {
		return fmt.Errorf("%w are within %s", report.ErrNoSamples, filters)
	}
	hint := fmt.Sprintf("the whole recording is --time %s,%s", seconds(first), seconds(last))
	if offsets, ok := in.Times.AsOffsets(first, last); ok {
		hint += "; to count from its first sample, say --time " + offsets
	}
	return fmt.Errorf("%w are within %s: %s", report.ErrNoSamples, filters, hint)
}

func seconds(nanoseconds uint64) string {
	return fmt.Sprintf("%d.%09d", nanoseconds/1e9, nanoseconds%1e9)
}
