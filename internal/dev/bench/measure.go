package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"
)

// A command is a program to measure.
type command struct {
	args    []string
	piped   string        // a file that it reads through a pipe on standard input, if any
	cold    string        // a file to take out of the page cache before each run, if any
	output  string        // a file for its standard output, which is otherwise thrown away
	timeout time.Duration // after which it is killed, unless 0
}

// A cost is what a run of a command took.
type cost struct {
	Wall, CPU time.Duration
	Peak      int64 // resident bytes; 0 where the system doesn't tell
	TimedOut  bool
}

const mebibyte = 1 << 20

// min returns the lesser of each figure. A run that was cut short doesn't count.
func (c cost) min(next cost) cost {
	if next.TimedOut {
		return c
	}
	return cost{Wall: min(c.Wall, next.Wall), CPU: min(c.CPU, next.CPU), Peak: min(c.Peak, next.Peak)}
}

// best returns the least of each cost over several runs.
func (c command) best(runs int) (cost, error) {
	least, err := c.measure()
	for i := 1; i < runs && err == nil; i++ {
		var next cost
		next, err = c.measure()
		least = least.min(next)
	}
	return least, err
}

// launcherCommand is the subcommand that runs [launch].
const launcherCommand = "launch"

// measure runs the command once. Linux starts a child's peak memory at its
// parent's, so the parent is a fresh copy of this program, of a few megabytes.
func (c command) measure() (spent cost, err error) {
	self, err := os.Executable()
	if err != nil {
		return spent, err
	}
	if c.cold != "" {
		if err := dropFromPageCache(c.cold); err != nil {
			return spent, err
		}
	}
	var messages bytes.Buffer
	launcher := exec.Command(self, append([]string{launcherCommand, c.timeout.String(), cmp.Or(c.output, os.DevNull)}, c.args...)...)
	launcher.Env, launcher.Stderr = append(os.Environ(), "DEBUGINFOD_URLS="), &messages
	if c.piped != "" {
		f, err := os.Open(c.piped)
		if err != nil {
			return spent, err
		}
		defer f.Close()
		launcher.Stdin = struct{ io.Reader }{f} // os/exec would pass on a bare file as it is
	}
	result, err := launcher.Output()
	if err != nil {
		return spent, fmt.Errorf("%s: %w\n%.2000s", strings.Join(c.args, " "), err, &messages)
	}
	err = json.Unmarshal(result, &spent)
	return spent, err
}

// launch runs a program, and prints its cost.
func launch(timeout, output string, args []string) error {
	limit, err := time.ParseDuration(timeout)
	if err != nil {
		return err
	}
	f, err := os.Create(output)
	if err != nil {
		return err
	}
	defer f.Close()
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	if limit > 0 {
		time.AfterFunc(limit, cancel)
	}
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, f, os.Stderr
	start := time.Now()
	err = cmd.Run()
	wall, state := time.Since(start), cmd.ProcessState
	if state == nil || err != nil && ctx.Err() == nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(cost{wall, state.UserTime() + state.SystemTime(), peakResident(state), err != nil})
}
