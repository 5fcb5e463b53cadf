package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/perfrep/perfrep/internal/format/saved"
	"github.com/perfrep/perfrep/internal/gate/diff"
	"github.com/perfrep/perfrep/internal/input/sniff"
	"github.com/perfrep/perfrep/internal/input/source"
)

// compareRuns compares what is stored at the paths. A single one is the head.
func (d *diffCommand) compareRuns(c *console, paths []string) (*diff.Result, error) {
	var runs diff.Runs
	sides := []diff.Side{diff.Base, diff.Head}
	for i, side := range sides[len(sides)-len(paths):] {
		if err := d.readSide(c, paths[i], func(name string, run *saved.Input) { runs.Add(side, name, run) }); err != nil {
			return nil, err
		}
	}
	return diff.Compare(&runs, d.options)
}

// readSide reads one run, or a folder of them in the order of their names.
func (d *diffCommand) readSide(c *console, path string, add func(name string, run *saved.Input)) error {
	read := func(path string) error {
		in := d.inputAt(path)
		run, err := d.readRun(c, in)
		if err == nil {
			add(in.name(), run)
		}
		return err
	}
	if path == "-" || !source.IsFolder(path) || source.IsRunFolder(path) {
		return read(path)
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return source.ExplainOpen(path, err)
	}
	found := false
	for _, entry := range entries {
		name, member := entry.Name(), filepath.Join(path, entry.Name())
		if source.IsLeftOver(member) {
			continue
		}
		err := saved.ErrUnknown
		if !isProse(name) && (!source.IsFolder(member) || source.IsRunFolder(member)) {
			err = read(member)
		}
		switch {
		case err == nil:
			found = true
		case errors.Is(err, saved.ErrUnknown) && !source.IsNamedAsRun(name):
			c.say("note: skipping %s, which is not a run", member)
		default:
			return d.inputAt(member).explain(err)
		}
	}
	if !found {
		return fmt.Errorf("%s: this folder holds no runs: give one that has recordings or saved reports directly in it", path)
	}
	return nil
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

func (d *diffCommand) readRun(c *console, in *input) (*saved.Input, error) {
	path, stream := in.path, c.stdin
	if path != "-" {
		f, err := os.Open(path)
		if err != nil {
			return nil, source.ExplainOpen(path, err)
		}
		defer f.Close()
		stream = f
	}
	reopenable := false
	if f, ok := stream.(*os.File); ok {
		info, err := f.Stat()
		if err != nil {
			return nil, err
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
func (d *diffCommand) readRecording(c *console, in *input, path string, stream io.Reader) (*saved.Input, error) {
	if err := in.openSource(path, stream); err != nil {
		return nil, err
	}
	defer in.close()
	p, _, err := in.read(c, in.source.Reader, d.options.ProfileOptions())
	if err == nil && d.options.Pairing != diff.Paired { // pairs are judged by wall time too
		err = checkSamples(p)
	}
	if err != nil {
		return nil, in.explain(err)
	}
	for _, gap := range gaps(&p.Stats) {
		c.say("warning: %s: %s", in.name(), gap)
	}
	for _, outlier := range p.Outliers {
		c.say("warning: %v", in.explain(outlier))
	}
	if in.times.Text != "" {
		p.Stats.Duration = 0 // that of the whole run would be judged
	}
	return &saved.Input{Profile: p}, nil
}

// An unknownKindError is a [saved.ErrUnknown] that says what the input is instead.
type unknownKindError struct{ error }

func (unknownKindError) Is(target error) bool { return target == saved.ErrUnknown }

func readSaved(c *console, in *input, content *sniff.Reader) (*saved.Input, error) {
	refusal := content.Refusal(sniff.Run)
	s, err := saved.Read(content)
	if errors.Is(err, saved.ErrUnknown) {
		return nil, in.explain(unknownKindError{refusal})
	}
	if err != nil {
		return nil, in.explain(source.WithDamage(err, content.Damage()))
	}
	if damage := content.Damage(); damage != nil {
		c.say("warning: %v", in.explain(damage))
		s.Profile.Damage = append(s.Profile.Damage, damage)
	}
	if len(in.cpus) > 0 || in.times.Text != "" {
		return nil, fmt.Errorf("--cpu and --time need recordings, but %s is %s", in.name(), s.Kind)
	}
	return s, nil
}
