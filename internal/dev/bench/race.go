package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"
)

// A raceRun races one build of perfrep against one perf.
type raceRun struct {
	self, perfrep, perf, samply string // programs; samply may be empty
	dir, scratch                string
	scale                       float64
	runs                        int
	timeout                     time.Duration
}

// race prints how long perf and perfrep take over the same reports.
func race(out io.Writer, args []string) error {
	return withRecordings("race", args, nil, func(r raceRun, cases []raceCase) error { return r.printTable(out, cases) })
}

// withRecordings records the cases that a command line names, or else the usual ones (nil for all), and measures them.
func withRecordings(name string, args []string, usual []string, measure func(raceRun, []raceCase) error) error {
	var r raceRun
	flags := flag.NewFlagSet(name, flag.ExitOnError)
	flags.StringVar(&r.perf, "perf", "perf", "record with, and race, this `PROGRAM`")
	flags.StringVar(&r.samply, "samply", installed("samply"), "also time this `PROGRAM`, unless it is empty")
	flags.StringVar(&r.perfrep, "binary", "", "measure `FILE` instead of building perfrep")
	flags.StringVar(&r.dir, "dir", "", "keep the recordings in `DIR`, and use those that are there (default: in the user's cache, by scale)")
	flags.Float64Var(&r.scale, "scale", 1, "record for `FACTOR` times as long")
	flags.IntVar(&r.runs, "runs", 3, "take the best of `N` runs")
	flags.DurationVar(&r.timeout, "timeout", 90*time.Second, "stop a run of perf or samply after this `TIME`")
	_ = flags.Parse(args) // exits on an error
	names := flags.Args()
	if len(names) == 0 {
		names = usual
	}
	cases, err := casesNamed(names)
	if err != nil {
		return err
	}
	if r.runs < 1 || r.scale <= 0 || r.timeout <= 0 {
		return errors.New("-runs, -scale and -timeout must be above 0")
	}
	if r.scratch, err = os.MkdirTemp("", "perfrep-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(r.scratch)
	if err := r.setUp(); err != nil {
		return err
	}
	cases = slices.DeleteFunc(cases, func(c raceCase) bool {
		err := r.record(c)
		if err != nil {
			fmt.Fprintf(os.Stderr, "skipped %s: %v\n", c.name, err)
		}
		return err != nil
	})
	if len(cases) == 0 {
		return errors.New("nothing could be recorded")
	}
	return measure(r, cases)
}

// installed returns a program's name if it is in PATH.
func installed(name string) string {
	if _, err := exec.LookPath(name); err != nil {
		return ""
	}
	return name
}

func casesNamed(names []string) (cases []raceCase, err error) {
	if len(names) == 0 {
		return slices.Clone(raceCases), nil
	}
	var known []string
	for _, c := range raceCases {
		known = append(known, c.name)
	}
	for _, name := range names {
		i := slices.Index(known, name)
		if i < 0 {
			return nil, fmt.Errorf("no case %q: choose among %s, after any options", name, strings.Join(known, ", "))
		}
		cases = append(cases, raceCases[i])
	}
	return cases, nil
}

// setUp finds or makes the programs and the folder. Recording runs in that folder, so its paths are absolute.
func (r *raceRun) setUp() (err error) {
	if r.self, err = os.Executable(); err != nil {
		return err
	}
	if r.perf, err = exec.LookPath(r.perf); err != nil {
		return err
	}
	if r.perf, err = filepath.Abs(r.perf); err != nil {
		return err
	}
	if r.dir == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return err
		}
		r.dir = filepath.Join(cache, "perfrep-bench", fmt.Sprint("scale-", r.scale))
	}
	if r.dir, err = filepath.Abs(r.dir); err != nil {
		return err
	}
	if r.perfrep == "" {
		if r.perfrep, err = build(r.scratch); err != nil {
			return err
		}
	}
	return os.MkdirAll(r.dir, 0o777)
}

func (r raceRun) printTable(out io.Writer, cases []raceCase) error {
	versions := version(r.perfrep) + ", " + version(r.perf)
	heading := "| Recording | Samples | Options | perf, s | perfrep, s | Ratio | Floor, s | perf, MiB | perfrep, MiB |"
	rule := "|---|--:|---|--:|--:|--:|--:|--:|--:|"
	if r.samply != "" {
		versions += ", " + version(r.samply)
		heading, rule = heading+" samply, s |", rule+"--:|"
	}
	fmt.Fprintf(out, "%s.\n%s, %d CPUs. Best of %d runs, or one that took over %v.\n\n%s\n%s\n",
		versions, cpuModel(), runtime.NumCPU(), r.runs, longRun, heading, rule)
	var failures error
	for _, c := range cases {
		failures = errors.Join(failures, r.printRows(out, c))
	}
	if took, err := kallsymsTime(r.runs); err == nil {
		fmt.Fprintf(out, "\nThe kernel takes %.3f s to print /proc/kallsyms.\n", took.Seconds())
	}
	return failures
}

// printRows leaves out a report on which the programs fail or disagree, and returns why.
func (r raceRun) printRows(out io.Writer, c raceCase) (failures error) {
	found, err := walk(r.recording(c)) // which also warms the page cache
	if err != nil {
		return err
	}
	for _, report := range c.reports {
		report.options = strings.Replace(report.options, "PROGRAM", found.program, 1)
		cells, err := r.compare(r.recording(c), found.samples, report)
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s %s: %w", c.name, report.options, err))
			continue
		}
		fmt.Fprintf(out, "| %s | %d | %s | %s |\n", code(c.name), found.samples, code(report.options), strings.Join(cells, " | "))
	}
	return failures
}

// code marks text as code in Markdown.
func code(text string) string {
	if text == "" {
		return ""
	}
	return "`" + text + "`"
}

func version(program string) string {
	text, err := exec.Command(program, "--version").Output()
	if err != nil {
		return filepath.Base(program) + " of unknown version"
	}
	line, _, _ := strings.Cut(string(text), "\n")
	return line
}

func cpuModel() string {
	info, _ := os.ReadFile("/proc/cpuinfo") // not every system has it, or names a model there
	if model := regexp.MustCompile(`(?m)^model name\s*: (.+)`).FindSubmatch(info); model != nil {
		return string(model[1])
	}
	return runtime.GOARCH
}
