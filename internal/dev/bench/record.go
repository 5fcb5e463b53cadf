package main

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

//go:embed programs
var programs embed.FS

func (r raceRun) recording(c raceCase) string { return filepath.Join(r.dir, c.name+".data") }

// record makes a case's recording, unless it is there already.
func (r raceRun) record(c raceCase) error {
	if _, err := os.Stat(r.recording(c)); err == nil {
		return nil
	}
	for _, tool := range c.needs {
		if _, err := exec.LookPath(tool); err != nil {
			return fmt.Errorf("it needs %s", tool)
		}
	}
	fmt.Fprintln(os.Stderr, "recording", r.recording(c))
	if err := copyPrograms(r.dir); err != nil {
		return err
	}
	if err := r.inDir("sh", "-c", c.prepare); err != nil {
		return err
	}
	work := c.work
	if c.duration > 0 {
		duration := time.Duration(r.scale * float64(c.duration))
		work = slices.Concat([]string{r.self, repeatCommand, duration.String()}, work)
	}
	// A recording that was cut short must not be taken for a whole one next time.
	partial := r.recording(c) + ".part"
	defer os.Remove(partial)
	record := []string{"record", "--no-buildid-cache", "-e", "cpu-clock", "-o", partial}
	// Where the user may not sample the kernel, perf leaves it out of samples by itself, but not out of chains.
	if r.inDir(r.perf, "record", "--no-buildid-cache", "-e", "cpu-clock", "-g", "-o", filepath.Join(r.scratch, "probe.data"), "true") != nil {
		record = append(record, "--user-callchains")
	}
	if err := r.inDir(r.perf, slices.Concat(record, strings.Fields(c.sampling), []string{"--"}, work)...); err != nil {
		return err
	}
	return os.Rename(partial, r.recording(c))
}

func copyPrograms(dir string) error {
	sources, err := programs.ReadDir("programs")
	for _, source := range sources {
		text, readErr := programs.ReadFile("programs/" + source.Name())
		err = errors.Join(err, readErr, os.WriteFile(filepath.Join(dir, source.Name()), text, 0o666))
	}
	return err
}

// inDir runs a program in the folder of recordings.
func (r raceRun) inDir(program string, args ...string) error {
	cmd := exec.Command(program, args...)
	cmd.Dir = r.dir
	// Two threads give recordings of a like size on any machine. Builds stay out of the user's cache.
	cmd.Env = append(os.Environ(), "GOMAXPROCS=2", "CGO_ENABLED=0", "GOCACHE="+filepath.Join(r.scratch, "go"), "DEBUGINFOD_URLS=")
	if messages, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%.2000s", cmd, err, messages)
	}
	return nil
}

// repeatCommand is the subcommand that runs [repeat].
const repeatCommand = "repeat"

// repeat runs a program over and over for a time, and interrupts the last run.
func repeat(period string, args []string) error {
	duration, err := time.ParseDuration(period)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), duration)
	defer cancel()
	for ctx.Err() == nil {
		cmd := exec.CommandContext(ctx, args[0], args[1:]...)
		cmd.Stderr = os.Stderr
		cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) } // go then waits for its compilers
		if err := cmd.Run(); err != nil && ctx.Err() == nil {
			return err
		}
	}
	return nil
}
