package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/perfrep/perfrep/internal/record"
	"github.com/perfrep/perfrep/internal/source"
)

// recordToFile keeps a file that is at path as .old, and puts it back if the
// recording fails before its first sample. A device or a FIFO gets a stream.
func recordToFile(recorder *record.Recorder, run record.Run, path string) (record.Result, error) {
	info, err := os.Stat(path)
	run.Pipe = err == nil && !info.Mode().IsRegular()
	undo := func() error { return nil }
	switch {
	case err != nil:
		undo = func() error { return os.Remove(path) }
	case !run.Pipe && info.Size() > 0:
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return record.Result{}, err
		}
		if err := os.Rename(path, path+".old"); err != nil {
			return record.Result{}, err
		}
		undo = func() error { return os.Rename(path+".old", path) }
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600) // stacks may hold secrets
	if err != nil {
		_ = undo() // there may be nothing to remove
		return record.Result{}, err
	}
	run.Output = file
	result, err := recorder.Record(run)
	if err = cmp.Or(err, file.Close()); err != nil && result.Samples == 0 {
		err = errors.Join(err, undo())
	}
	return result, err
}

// A series is the runs of one command, in one folder.
type series struct {
	folder  string
	command []string
	last    int // the number of its newest run
}

const runName = "run-%04d.data"

// recordRuns is --repeat. It stops at a run that fails or is interrupted, since that did other work than the rest.
func (r *recordCommand) recordRuns(c *console, command []string) (status, error) {
	folder := cmp.Or(r.output, "runs")
	all := []*series{{folder: folder, command: command}}
	if r.base != "" {
		all = []*series{
			{folder: filepath.Join(folder, "base"), command: slices.Concat([]string{r.base}, command[1:])},
			{folder: filepath.Join(folder, "head"), command: command},
		}
	}
	for _, s := range all {
		if _, err := exec.LookPath(s.command[0]); err != nil {
			return statusNoResult, &record.StartError{Err: err}
		}
	}
	for _, s := range all {
		if err := s.prepare(c, r.append); err != nil {
			return statusNoResult, err
		}
	}
	for range r.repeat {
		for _, s := range all {
			if result, err := r.recordNext(c, s); result != statusDone || err != nil {
				return result, err
			}
		}
	}
	return statusDone, nil
}

// prepare makes the folder, and unless they are to be kept, renames earlier runs to what diff skips.
func (s *series) prepare(c *console, keep bool) error {
	if err := os.MkdirAll(s.folder, 0o777); err != nil {
		return err
	}
	entries, err := os.ReadDir(s.folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name, path, number := entry.Name(), filepath.Join(s.folder, entry.Name()), 0
		_, err := fmt.Sscanf(name, "run-%d.data", &number)
		switch ours := err == nil && name == fmt.Sprintf(runName, number); {
		case ours && keep:
			s.last = max(s.last, number)
		case ours:
			if err := os.Rename(path, path+".old"); err != nil {
				return err
			}
		case !keep && source.IsNamedAsRun(name) && name[0] != '.' && filepath.Ext(name) != ".old":
			c.say("warning: perfrep diff will take %s for one of these runs", path)
		}
	}
	return nil
}

// recordNext gives a run its name only when it has succeeded. Until then it is hidden from diff.
func (r *recordCommand) recordNext(c *console, s *series) (status, error) {
	s.last++
	hidden, path := filepath.Join(s.folder, ".unfinished.data"), filepath.Join(s.folder, fmt.Sprintf(runName, s.last))
	_ = os.Remove(hidden) // there is one only after a failure
	result, err := r.recordOnce(c, hidden, s.command)
	if err != nil {
		return statusNoResult, err
	}
	if signal, ok := result.Signal.(syscall.Signal); ok && result.Status == 0 {
		result.Status = 128 + int(signal)
	}
	if result.Status != 0 {
		c.say("%s ended with status %d, so this run is left as %s", s.command[0], result.Status, hidden)
		return status(result.Status), nil
	}
	if err := os.Rename(hidden, path); err != nil {
		return statusNoResult, err
	}
	r.tell(c, "wrote %d samples to %s", result.Samples, path)
	return statusDone, nil
}
