package diffcmd

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/perfrep/perfrep/internal/command/advice"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/command/input"
	"github.com/perfrep/perfrep/internal/format/saved"
	"github.com/perfrep/perfrep/internal/gate/diff"
	"github.com/perfrep/perfrep/internal/input/source"
	"github.com/perfrep/perfrep/internal/obj/sniff"
)

// compareRuns compares what is stored at the paths. A single one is the head.
func (d *Command) compareRuns(c *console.Console, paths []string) (*diff.Result, error) {
	var runs diff.Runs
	sides := []diff.Side{diff.Base, diff.Head}
	for i, side := range sides[len(sides)-len(paths):] {
		if err := d.readSide(c, paths[i], &runs, side); err != nil {
			return nil, err
		}
	}
	return diff.Compare(&runs, d.options)
}

// readSide reads one run, or a folder of them in the order of their names.
func (d *Command) readSide(c *console.Console, path string, runs *diff.Runs, side diff.Side) error {
	read := func(path string) error { return d.readRun(c, d.inputAt(path), runs, side) }
	if path == "-" || !source.IsFolder(path) || source.IsRecordingFolder(path) {
		return read(path)
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return source.ExplainOpen(path, err)
	}
	found := false
	for _, entry := range entries {
		name, member := entry.Name(), filepath.Join(path, entry.Name())
		if source.IsIgnored(member) {
			continue
		}
		if source.IsSpecial(member) {
			c.Say("note: skipping %s, which is not a regular file", member)
			continue
		}
		err := saved.ErrUnknown
		if !isDocumentation(name) && (!source.IsFolder(member) || source.IsRecordingFolder(member)) {
			err = read(member)
		}
		switch {
		case err == nil:
			found = true
		case errors.Is(err, saved.ErrUnknown) && !source.IsNamedAsRun(name):
			c.Say("note: skipping %s, which is not a run", member)
		default:
			return d.inputAt(member).Explain(err)
		}
	}
	if !found {
		return fmt.Errorf("%s: this folder holds no runs: give one that has recordings or saved reports directly in it", path)
	}
	return nil
}

func isDocumentation(name string) bool {
	return filepath.Ext(name) == ".md" || strings.HasPrefix(strings.ToUpper(name), "README")
}

// inputAt returns the input options, for one run.
func (d *Command) inputAt(path string) *input.Recordings {
	in := d.input
	in.Path = path
	return &in
}

func (d *Command) readRun(c *console.Console, in *input.Recordings, runs *diff.Runs, side diff.Side) error {
	path, stream := in.Path, c.Stdin
	d.inputs = append(d.inputs, in.FileInfos(c)...)
	if path != "-" {
		f, err := os.Open(path)
		if err != nil {
			return source.ExplainOpen(path, err)
		}
		defer f.Close()
		stream = f
	}
	reopenable := false
	if f, ok := stream.(*os.File); ok {
		info, err := f.Stat()
		if err != nil {
			return err
		}
		if info.IsDir() {
			return d.readRecording(c, in, path, nil, runs, side)
		}
		reopenable = path != "-" && info.Mode().IsRegular()
	}
	content := sniff.Open(stream)
	switch {
	case !source.StartsAsRecording(content):
		run, err := readSaved(c, in, content)
		if err == nil {
			runs.Add(side, in.Name(), run)
		}
		return err
	case reopenable:
		return d.readRecording(c, in, path, nil, runs, side)
	}
	return d.readRecording(c, in, "-", content, runs, side)
}

// readRecording adds to a side what is at path, or for "-" in stream.
func (d *Command) readRecording(c *console.Console, in *input.Recordings, path string, stream io.Reader, runs *diff.Runs, side diff.Side) error {
	if err := in.OpenSource(path, stream); err != nil {
		return err
	}
	defer in.Close()
	opts, wantsLines := d.options.ProfileOptions(), d.options.WantsLines()
	opts.ByAddress = opts.ByAddress || wantsLines
	p, _, err := in.Read(c, in.Source.Reader, opts)
	if err == nil && d.options.Pairing != diff.Paired { // pairs are judged by wall time too
		err = input.CheckSamples(p)
	}
	if err != nil {
		return in.Explain(err)
	}
	for _, gap := range advice.Gaps(&p.Stats) {
		c.Say("warning: %s: %s", in.Name(), gap)
	}
	for _, outlier := range p.Outliers {
		c.Say("warning: %v", in.Explain(outlier))
	}
	if in.Times.Text != "" {
		p.Stats.Duration = 0 // that of the whole run would be judged
	}
	var lines *diff.Lines
	if wantsLines {
		annotator, err := in.Annotator(p, d.code)
		if err != nil {
			return in.Explain(err)
		}
		lines = d.lines[side].Find(p, annotator, d.options)
	}
	runs.AddWithLines(side, in.Name(), &saved.Input{Profile: p}, lines)
	return nil
}

// An unknownKindError is a [saved.ErrUnknown] that says what the input is instead.
type unknownKindError struct{ error }

func (unknownKindError) Is(target error) bool { return target == saved.ErrUnknown }

func readSaved(c *console.Console, in *input.Recordings, content *sniff.Reader) (*saved.Input, error) {
	refusal := content.Refusal(sniff.Run)
	s, err := saved.Read(content)
	if errors.Is(err, saved.ErrUnknown) {
		return nil, in.Explain(unknownKindError{refusal})
	}
	if err != nil {
		return nil, in.Explain(source.WithDamage(err, content.Damage()))
	}
	if damage := content.Damage(); damage != nil {
		c.Say("warning: %v", in.Explain(damage))
		s.Profile.Damage = append(s.Profile.Damage, damage)
	}
	if in.IsFiltered() {
		return nil, fmt.Errorf("--cpu and --time need recordings, but %s is %s", in.Name(), s.Kind)
	}
	return s, nil
}
