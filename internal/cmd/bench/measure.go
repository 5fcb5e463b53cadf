package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"
)

// A command is a program to measure. Its output is thrown away.
type command struct {
	args  []string
	piped string // a file that it reads through a pipe on standard input, if any
}

// A cost is what a run of a command took.
type cost struct {
	Wall, CPU time.Duration
	Peak      int64 // resident bytes; 0 where the system doesn't tell
}

// best returns the least of each cost over several runs.
func (c command) best(runs int) (cost, error) {
	least, err := c.measure()
	for i := 1; i < runs && err == nil; i++ {
		var next cost
		next, err = c.measure()
		least = cost{min(least.Wall, next.Wall), min(least.CPU, next.CPU), min(least.Peak, next.Peak)}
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
	var messages bytes.Buffer
	launcher := exec.Command(self, append([]string{launcherCommand}, c.args...)...)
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
func launch(args []string) error {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin, cmd.Stderr = os.Stdin, os.Stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return err
	}
	state := cmd.ProcessState
	return json.NewEncoder(os.Stdout).Encode(cost{time.Since(start), state.UserTime() + state.SystemTime(), peakResident(state)})
}
