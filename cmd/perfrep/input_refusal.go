package main

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/perfrep/perfrep/internal/sniff"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// explainOpen says what to do about a recording that is missing or can't be read.
func explainOpen(path string, err error) error {
	failed, ok := errors.AsType[*fs.PathError](err)
	switch {
	case !ok || !strings.HasPrefix(filepath.Clean(failed.Path), filepath.Clean(path)):
		return err
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%s: %w: perf lets only its owner read a recording; run sudo chown -R $USER %s", failed.Path, failed.Err, path)
	case !errors.Is(err, fs.ErrNotExist):
		return err
	}
	for _, packed := range sniff.PackedNames(path) {
		if exists(packed) {
			return fmt.Errorf("%s: %w: did you mean %s?", path, failed.Err, packed)
		}
	}
	if path == defaultInput {
		return fmt.Errorf("%s: %w: name a recording with -i, or make one with perfrep record", path, failed.Err)
	}
	return fmt.Errorf("%s: %w", path, failed.Err)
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
