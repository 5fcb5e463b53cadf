package recordcmd

import (
	"cmp"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/input/record"
	"github.com/perfrep/perfrep/internal/sys/safefile"
)

// recordRuns is --repeat. It stops at a run that fails or is interrupted, since that did other work than the rest.
func (r *Command) recordRuns(c *console.Console, command []string) (console.Status, error) {
	folder := cmp.Or(r.output, "runs")
	folders, commands := []string{folder}, [][]string{command}
	if r.base != "" {
		folders = []string{filepath.Join(folder, "base"), filepath.Join(folder, "head")}
		commands = [][]string{slices.Concat([]string{r.base}, command[1:]), command}
	}
	for _, command := range commands {
		if _, err := exec.LookPath(command[0]); err != nil {
			return console.NoResult, &record.StartError{Err: err}
		}
	}
	unlock, err := safefile.LockFolders(folders...)
	if err != nil {
		return console.NoResult, err
	}
	defer unlock()
	var all []*record.Series
	for _, folder := range folders {
		s, err := record.OpenSeries(folder, r.append)
		if err != nil {
			return console.NoResult, err
		}
		for _, warning := range s.Warnings {
			c.Say("warning: %s", warning)
		}
		all = append(all, s)
	}
	for range r.repeat {
		for i, s := range all {
			if result, err := r.recordNext(c, s, commands[i]); result != console.Done || err != nil {
				return result, err
			}
		}
	}
	return console.Done, nil
}

// recordNext adds a run to the series if it succeeds.
func (r *Command) recordNext(c *console.Console, s *record.Series, command []string) (console.Status, error) {
	s.Discard()
	result, err := r.recordOnce(c, s.Unfinished(), command)
	if err != nil {
		return console.NoResult, err
	}
	if result.Signal != nil && result.Status == 0 {
		result.Status = int(console.SignalStatus(result.Signal))
	}
	if result.Status != 0 {
		c.Say("%s ended with status %d, so this run is left as %s", command[0], result.Status, s.Unfinished())
		return console.Status(result.Status), nil
	}
	path, err := s.Commit()
	if err != nil {
		return console.NoResult, err
	}
	r.sayUnlessQuiet(c, "wrote %d samples to %s", result.Samples, path)
	return console.Done, nil
}
