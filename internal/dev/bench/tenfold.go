package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

// tenfold prints how time and memory grow from a recording to one that is ten times as long.
func tenfold(out io.Writer, args []string) error {
	return withRecordings("tenfold", args, []string{"dwarf"}, func(r raceRun, cases []raceCase) error {
		fmt.Fprintln(out, "| Recording | Options | Samples | MiB of input | Page cache | Seconds | Ratio | Floor, s | Ratio | MiB | Ratio |")
		fmt.Fprintln(out, "|---|---|--:|--:|---|--:|--:|--:|--:|--:|--:|")
		for _, c := range cases {
			if err := r.printTenfoldRows(out, c); err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
		}
		return nil
	})
}

// A measuredRecording is a recording with what its report and its floor cost, by the state of the page cache.
type measuredRecording struct {
	samples       int
	size          int64
	report, floor [len(cacheStates)]cost
}

var cacheStates = [...]string{"warm", "cold"}

func (r raceRun) printTenfoldRows(out io.Writer, c raceCase) error {
	if c.duration == 0 {
		return errors.New("its workload runs once, and can't be made longer")
	}
	longer := c
	longer.name, longer.duration = c.name+"-10x", growthFactor*c.duration
	if err := r.record(longer); err != nil {
		return err
	}
	for _, report := range c.reports {
		a, err := r.measureRecording(r.recording(c), report)
		if err != nil {
			return err
		}
		b, err := r.measureRecording(r.recording(longer), report)
		if err != nil {
			return err
		}
		heading := fmt.Sprintf("%s | %s | %d, %d | %d, %d", code(c.name), code(report.options), a.samples, b.samples, a.size/mebibyte, b.size/mebibyte)
		for i, state := range cacheStates {
			fmt.Fprintf(out, "| %s | %s | %s | %s | %s |\n", heading, state,
				pair(3, a.report[i].Wall.Seconds(), b.report[i].Wall.Seconds()),
				pair(3, a.floor[i].Wall.Seconds(), b.floor[i].Wall.Seconds()),
				pair(0, float64(a.report[i].Peak)/mebibyte, float64(b.report[i].Peak)/mebibyte))
			heading = "| | |"
		}
	}
	return nil
}

func (r raceRun) measureRecording(path string, report raceReport) (m measuredRecording, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return m, err
	}
	found, err := walk(path) // which also warms the page cache
	if err != nil {
		return m, err
	}
	m.samples, m.size = found.samples, info.Size()
	args := append([]string{r.perfrep, "--stdio", "-i", path}, strings.Fields(report.options)...)
	for i, cold := range [len(cacheStates)]string{"", path} {
		if m.report[i], err = (command{args: args, cold: cold}).best(r.runs); err != nil {
			return m, err
		}
		if m.floor[i], err = (command{args: []string{r.self, walkCommand, path}, cold: cold}).best(r.runs); err != nil {
			return m, err
		}
	}
	return m, nil
}
