package main

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/perfrep/perfrep/internal/dev/synth"
)

// A growthCase is a workload, and the reports to make of it at two sizes.
type growthCase struct {
	name     string
	workload synth.Workload
	size     int // the smaller
	piped    bool
	reports  []string // the options of each
}

const growthFactor = 10

var growthCases = []growthCase{
	{name: "Samples", workload: synth.Samples, size: 1e6},
	{name: "Samples in a pipe with no rounds", workload: synth.RoundlessPipe, size: 1e6, piped: true},
	{name: "JIT mappings, a file each", workload: synth.InjectedJIT, size: 1e5},
	{name: "JIT mappings, anonymous", workload: synth.AnonymousJIT, size: 1e5},
	{name: "Lines of a perf map", workload: synth.PerfMap, size: 1e5},
	{name: "Loads in a jitdump", workload: synth.JITDump, size: 1e5},
	{name: "Processes of one parent", workload: synth.Processes, size: 1e4, reports: []string{"", "--sort pid"}},
	{name: "Processes in a chain of forks", workload: synth.ForkChain, size: 1e4, reports: []string{"", "--sort pid"}},
	{name: "Execs of one process", workload: synth.ExecChain, size: 1e4, reports: []string{"", "--sort pid"}},
	{name: "Processes with the same stacks", workload: synth.Workers, size: 5e3, reports: []string{"--format folded", "--format html", "--format pprof"}},
	{name: "Processes with a name each", workload: synth.NamedWorkers, size: 2e3, reports: []string{"", "--format csv", "--format json"}},
	{name: "Stack depth, recursive", workload: synth.RecursiveStacks, size: 800, reports: append([]string{""}, stackReports...)},
	// With both Children and graphs, each of n rows would list up to n functions.
	{name: "Stack depth, all different", workload: synth.DeepStacks, size: 800, reports: stackReports},
}

var stackReports = []string{"-g none", "--no-children", "--format folded", "--format svg", "--format html"}

// A growthRun measures one binary.
type growthRun struct {
	binary, dir string
	runs        int
	keep        bool
}

// growth prints how time and memory grow with each kind of input.
func growth(args []string) error {
	flags := flag.NewFlagSet("growth", flag.ExitOnError)
	runs := flags.Int("runs", 2, "take the best of `N` runs")
	only := flags.String("only", "", "run only the inputs whose name matches `REGEX`")
	binary := flags.String("binary", "", "measure `FILE` instead of building perfrep")
	keep := flags.String("keep", "", "leave the inputs in `DIR`")
	_ = flags.Parse(args) // exits on an error
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "perfrep-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	g := growthRun{binary: *binary, dir: cmp.Or(*keep, scratch), runs: *runs, keep: *keep != ""}
	if g.binary == "" {
		if g.binary, err = build(scratch); err != nil {
			return err
		}
	}
	fmt.Println("| Input | 1x | Options | Seconds | Ratio | CPU seconds | Ratio | MiB | Ratio |")
	fmt.Println("|---|--:|---|--:|--:|--:|--:|--:|--:|")
	for _, c := range growthCases {
		if wanted.MatchString(c.name) {
			if err := g.printRows(c); err != nil {
				return err
			}
		}
	}
	return nil
}

func (g growthRun) printRows(c growthCase) error {
	if c.reports == nil {
		c.reports = []string{""}
	}
	small, err := g.costs(c, c.size)
	if err != nil {
		return err
	}
	large, err := g.costs(c, growthFactor*c.size)
	if err != nil {
		return err
	}
	heading := c.name + " | " + abbreviated(c.size)
	for i, options := range c.reports {
		a, b := small[i], large[i]
		fmt.Printf("| %s | %s | %s | %s | %s |\n", heading, code(options), pair(3, a.Wall.Seconds(), b.Wall.Seconds()),
			pair(3, a.CPU.Seconds(), b.CPU.Seconds()), pair(0, float64(a.Peak)/mebibyte, float64(b.Peak)/mebibyte))
		heading = "|"
	}
	return nil
}

// costs writes a case's input at one size, and measures each of its reports.
func (g growthRun) costs(c growthCase, size int) ([]cost, error) {
	dir := filepath.Join(g.dir, strings.NewReplacer(" ", "-", ",", "").Replace(c.name)+"-"+abbreviated(size))
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	if !g.keep {
		defer os.RemoveAll(dir)
	}
	in, err := synth.Write(dir, c.workload, size, nil)
	if err != nil {
		return nil, err
	}
	costs := make([]cost, len(c.reports))
	for i, options := range c.reports {
		// With --strict, a run that is quick because it names nothing fails.
		run := command{args: []string{g.binary, "--strict", "--max-stack", "8192", "--symfs", in.SymFS, "-i", in.Path}}
		if c.piped {
			run.piped, run.args[len(run.args)-1] = in.Path, "-"
		}
		run.args = append(run.args, strings.Fields(options)...)
		if costs[i], err = run.best(g.runs); err != nil {
			return nil, err
		}
	}
	return costs, nil
}

// pair returns two cells: a figure at both sizes, and the ratio.
func pair(decimals int, small, large float64) string {
	if small == 0 {
		return "|"
	}
	return fmt.Sprintf("%.*f, %.*f | %.1f", decimals, small, decimals, large, large/small)
}

func abbreviated(n int) string {
	switch {
	case n%1e6 == 0:
		return strconv.Itoa(n/1e6) + "M"
	case n%1e3 == 0:
		return strconv.Itoa(n/1e3) + "K"
	}
	return strconv.Itoa(n)
}
