package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/perfrep/perfrep/internal/diff"
	"github.com/perfrep/perfrep/internal/saved"
	"github.com/perfrep/perfrep/internal/sniff"
	"github.com/perfrep/perfrep/internal/source"
)

// readSide reads one run, or a folder of them in the order of their names.
func (d *diffCommand) readSide(c *console, path string) ([]diff.Run, error) {
	if path == "-" || !source.IsFolder(path) || source.IsRunFolder(path) {
		run, err := d.readRun(c, path)
		return []diff.Run{run}, err
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, source.ExplainOpen(path, err)
	}
	var runs []diff.Run
	for _, entry := range entries {
		name, member := entry.Name(), filepath.Join(path, entry.Name())
		if source.IsLeftOver(member) {
			continue
		}
		run, err := diff.Run{}, saved.ErrUnknown
		if !isProse(name) && (!source.IsFolder(member) || source.IsRunFolder(member)) {
			run, err = d.readRun(c, member)
		}
		switch {
		case err == nil:
			runs = append(runs, run)
		case errors.Is(err, saved.ErrUnknown) && !source.IsNamedAsRun(name):
			c.say("note: skipping %s, which is not a run", member)
		default:
			return nil, d.inputAt(member).explain(err)
		}
	}
	if len(runs) == 0 {
		return nil, fmt.Errorf("%s: this folder holds no runs: give one that has recordings or saved reports directly in it", path)
	}
	return runs, nil
}

func isProse(name string) bool {
	return filepath.Ext(name) == ".md" || strings.HasPrefix(strings.ToUpper(name), "README")
}

// inputAt returns the input options, for one run.
func (d *diffCommand) inputAt(path string) *input {
	in := d.report.input
	in.path = path
	return &in
}

func (d *diffCommand) readRun(c *console, path string) (diff.Run, error) {
	in, stream := d.inputAt(path), c.stdin
	if path != "-" {
		f, err := os.Open(path)
		if err != nil {
			return diff.Run{}, source.ExplainOpen(path, err)
		}
		defer f.Close()
		stream = f
	}
	reopenable := false
	if f, ok := stream.(*os.File); ok {
		info, err := f.Stat()
		if err != nil {
			return diff.Run{}, err
		}
		if d.inputs = append(d.inputs, info); info.IsDir() {
			return d.readRecording(c, in, path, nil)
		}
		reopenable = path != "-" && info.Mode().IsRegular()
	}
	content := sniff.Open(stream)
	switch {
	case !source.StartsAsRecording(content):
		return readSaved(c, in, content)
	case reopenable:
		return d.readRecording(c, in, path, nil)
	}
	return d.readRecording(c, in, "-", content)
}

// readRecording reads what is at path, or for "-" in stream.
func (d *diffCommand) readRecording(c *console, in *input, path string, stream io.Reader) (run diff.Run, err error) {
	if err := in.openSource(path, stream); err != nil {
		return run, err
	}
	defer in.close()
	run.Name = in.name()
	run.Profile, _, err = in.read(c, in.source.Reader, d.options.ProfileOptions())
	if err == nil {
		err = checkSamples(run.Profile)
	}
	if err != nil {
		return run, in.explain(err)
	}
	for _, gap := range gaps(&run.Profile.Stats) {
		c.say("warning: %s: %s", run.Name, gap)
	}
	for _, outlier := range run.Profile.Outliers {
		c.say("warning: %v", in.explain(outlier))
	}
	return run, nil
}

// An unknownKindError is a [saved.ErrUnknown] that says what the input is instead.
type unknownKindError struct{ error }

func (unknownKindError) Is(target error) bool { return target == saved.ErrUnknown }

func readSaved(c *console, in *input, content *sniff.Reader) (diff.Run, error) {
	refusal := content.Refusal(sniff.Run)
	s, err := saved.Read(content)
	if errors.Is(err, saved.ErrUnknown) {
		return diff.Run{}, in.explain(unknownKindError{refusal})
	}
	if err != nil {
		return diff.Run{}, in.explain(source.WithDamage(err, content.Damage()))
	}
	if damage := content.Damage(); damage != nil {
		c.say("warning: %v", in.explain(damage))
		s.Profile.Damage = append(s.Profile.Damage, damage)
	}
	if len(in.cpus) > 0 || in.times.Text != "" {
		return diff.Run{}, fmt.Errorf("--cpu and --time need recordings, but %s is %s", in.name(), s.Kind)
	}
	return diff.Run{
		Name: in.name(), Profile: s.Profile,
		Saved: s.Kind, Inclusive: s.Inclusive, Keys: s.Keys, Totals: s.Totals, Uncounted: s.Uncounted, Partial: s.Partial,
	}, nil
}
