package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/archive"
	"github.com/perfrep/perfrep/internal/diff"
	"github.com/perfrep/perfrep/internal/saved"
)

// readSide reads one run, or a folder of them in the order of their names.
func (d *diffCommand) readSide(c *console, path string) ([]diff.Run, error) {
	if path == "-" || !isFolder(path) || isRunFolder(path) {
		run, err := d.readRun(c, path)
		return []diff.Run{run}, err
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	var runs []diff.Run
	for _, entry := range entries {
		name, member := entry.Name(), filepath.Join(path, entry.Name())
		if strings.HasPrefix(name, ".") || strings.HasSuffix(name, ".old") { // perf record keeps the last file as .old
			continue
		}
		run, err := diff.Run{}, saved.ErrUnknown
		if !isProse(name) && (!isFolder(member) || isRunFolder(member)) {
			run, err = d.readRun(c, member)
		}
		switch {
		case err == nil:
			runs = append(runs, run)
		case errors.Is(err, saved.ErrUnknown) && !isNamedAsRun(name):
			c.say("note: skipping %s, which is not a run", member)
		default:
			return nil, d.inputAt(member).explain(err)
		}
	}
	if len(runs) == 0 {
		return nil, fmt.Errorf("%s: this folder holds no runs", path)
	}
	return runs, nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// isRunFolder reports whether a folder is a single recording, from perf record --threads or --kcore, or perf archive.
func isRunFolder(dir string) bool {
	has := func(name string) bool { return exists(filepath.Join(dir, name)) }
	return isPerfCache(dir) || has(packedSymbols) || has("data") && (has("data.0") || has("kcore_dir"))
}

func isProse(name string) bool {
	return filepath.Ext(name) == ".md" || strings.HasPrefix(strings.ToUpper(name), "README")
}

// isNamedAsRun reports whether a file that can't be read is a broken run, rather than something else.
func isNamedAsRun(name string) bool {
	return slices.Contains([]string{".data", ".zip", ".folded"}, filepath.Ext(name)) || strings.HasPrefix(name, "perf.data")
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
			return diff.Run{}, err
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
	peeker := bufio.NewReader(stream)
	switch {
	case !startsAsRecording(peeker):
		return readSaved(in, peeker)
	case reopenable:
		return d.readRecording(c, in, path, nil)
	}
	return d.readRecording(c, in, "-", peeker)
}

// startsAsRecording knows perf's magic numbers, old and new in both byte orders, and an archive's.
func startsAsRecording(r *bufio.Reader) bool {
	start, _ := r.Peek(len("PERFILE2")) // the next read reports a failure
	return slices.ContainsFunc([]string{"PERFILE2", "2ELIFREP", "PERFFILE", archive.Magic}, func(magic string) bool {
		return strings.HasPrefix(string(start), magic)
	})
}

// readRecording reads what is at path, or for "-" in stream.
func (d *diffCommand) readRecording(c *console, in *input, path string, stream io.Reader) (run diff.Run, err error) {
	if in.source, err = openSource(path, stream, in.search); err != nil {
		return run, in.explain(err)
	}
	defer in.source.reader.Close()
	run.Name = in.name()
	run.Profile, _, err = in.read(c, in.source.reader, d.options.ProfileOptions())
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

func readSaved(in *input, text io.Reader) (diff.Run, error) {
	s, err := saved.Read(text)
	if err != nil {
		return diff.Run{}, in.explain(err)
	}
	if len(in.cpus) > 0 || in.times.Text != "" {
		return diff.Run{}, fmt.Errorf("--cpu and --time need recordings, but %s is %s", in.name(), s.Kind)
	}
	return diff.Run{
		Name: in.name(), Profile: s.Profile,
		Saved: s.Kind, Inclusive: s.Inclusive, Keys: s.Keys, Totals: s.Totals, Uncounted: s.Uncounted, Partial: s.Partial,
	}, nil
}
