package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// A run that is longer than longRun isn't repeated: noise matters little to it.
const longRun = 20 * time.Second

// A contender is one of the programs being compared, with its best figures so far.
type contender struct {
	command
	least cost
	err   error
}

func (r *contender) runOnce(first bool) {
	if first {
		r.least, r.err = r.measure()
	} else if r.err == nil && !r.least.TimedOut && r.least.Wall < longRun {
		var next cost
		next, r.err = r.measure()
		r.least = r.least.min(next)
	}
}

// compare runs each program on one report, in turns, and returns the cells of its row.
func (r raceRun) compare(recording string, samples int, report raceReport) ([]string, error) {
	dir, err := os.MkdirTemp(r.scratch, "")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	options := append([]string{"--stdio", "-i", recording}, strings.Fields(report.options)...)
	perf := &contender{command: command{args: append([]string{r.perf, "report"}, options...), output: filepath.Join(dir, "perf"), timeout: r.timeout}}
	perfrep := &contender{command: command{args: append([]string{r.perfrep}, options...), output: filepath.Join(dir, "perfrep")}}
	floor := &contender{command: command{args: []string{r.self, walkCommand, recording}}}
	contenders := []*contender{perf, perfrep, floor}
	// samply unwinds each sample and saves it as JSON. It makes no report, and names only the kernel's frames.
	saved := filepath.Join(dir, "samply.json")
	samply := &contender{command: command{args: []string{r.samply, "import", recording, "--save-only", "-o", saved}, timeout: r.timeout}}
	if r.samply != "" && report.samply {
		contenders = append(contenders, samply)
	}
	for turn := range r.runs {
		for _, next := range contenders {
			next.runOnce(turn == 0)
		}
	}
	if err := errors.Join(perf.err, perfrep.err, floor.err); err != nil {
		return nil, err
	}
	ratio := "unchecked"
	if !perf.least.TimedOut {
		if err := sameTotals(perf.output, perfrep.output); err != nil {
			return nil, err
		}
		ratio = fmt.Sprintf("%.1f", perf.least.Wall.Seconds()/perfrep.least.Wall.Seconds())
	}
	cells := []string{perf.seconds(), perfrep.seconds(), ratio, floor.seconds(), perf.mebibytes(), perfrep.mebibytes()}
	if r.samply != "" && report.samply {
		cells = append(cells, samplyCell(samply, saved, samples))
	} else if r.samply != "" {
		cells = append(cells, "")
	}
	return cells, nil
}

func (r *contender) seconds() string {
	if r.least.TimedOut {
		return fmt.Sprint("over ", r.timeout.Seconds())
	}
	return fmt.Sprintf("%.3f", r.least.Wall.Seconds())
}

func (r *contender) mebibytes() string { return fmt.Sprintf("%.0f", float64(r.least.Peak)/mebibyte) }

// The heading rounds the number of samples, but the event count, the sum of their periods, is exact.
var totalsPattern = regexp.MustCompile(`# Samples: (\d+[KMG]?) .*\n# Event count \(approx\.\): (\d+)\n`)

// sameTotals checks that two reports are headed by the same numbers of samples and events.
func sameTotals(perf, perfrep string) error {
	want, wantErr := totals(perf)
	got, gotErr := totals(perfrep)
	if err := errors.Join(wantErr, gotErr); err != nil || got == want {
		return err
	}
	return fmt.Errorf("perf counts %s, but perfrep %s", want, got)
}

func totals(report string) (string, error) {
	f, err := os.Open(report)
	if err != nil {
		return "", err
	}
	defer f.Close()
	heading, err := io.ReadAll(io.LimitReader(f, 4096))
	if err != nil {
		return "", err
	}
	match := totalsPattern.FindSubmatch(heading)
	if match == nil {
		return "", fmt.Errorf("%s printed no totals", filepath.Base(report))
	}
	return fmt.Sprintf("%s samples and %s events", match[1], match[2]), nil
}

// samplyCell gives samply's time only if it saved the samples. It may drop a few.
func samplyCell(run *contender, profile string, samples int) string {
	if run.least.TimedOut {
		return run.seconds()
	}
	saved, err := savedSamples(profile)
	if run.err != nil {
		err = run.err
	}
	switch {
	case err != nil:
		fmt.Fprintln(os.Stderr, err)
		return "fails"
	case saved < samples-samples/100:
		return fmt.Sprintf("reads %d samples", saved)
	}
	return run.seconds()
}

func savedSamples(path string) (n int, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return 0, err
	}
	var profile struct {
		Threads []struct{ Samples struct{ Length int } }
	}
	err = json.Unmarshal(text, &profile)
	for _, thread := range profile.Threads {
		n += thread.Samples.Length
	}
	return n, err
}
