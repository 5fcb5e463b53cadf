package reportcmd

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/perfrep/perfrep/internal/command/cli"
)

// timeOptions returns the options that say when samples were taken, and weigh them by wall-clock time.
func (r *Command) timeOptions() []cli.Option {
	return append([]cli.Option{
		cli.Var("time-quantum", "TIME", "the span of each row of --sort time, in s, ms, us or ns (100ms)", &r.options.TimeQuantum, parseQuantum).AddedIn(1),
		cli.Bool("ns", "show times to the nanosecond", &r.options.Nanoseconds).AddedIn(1),
		cli.Bool("latency", "weigh samples by wall-clock time; needs switch records", &r.columns.latency).AddedIn(1),
	}, r.filtersGiven.noting(
		cli.Var("parallelism", "COUNTS", "show only the samples taken while so many threads ran, such as 1-2,8", &r.options.Filter.Parallelism, parseParallelism).AddedIn(1),
	)...)
}

// parseQuantum takes a bare number for nanoseconds, as perf does.
func parseQuantum(text string) (time.Duration, error) {
	text = strings.ReplaceAll(text, " ", "")
	if strings.Trim(text, "0123456789") == "" {
		text += "ns"
	}
	quantum, err := time.ParseDuration(text)
	if err != nil || quantum <= 0 {
		return 0, errors.New("it must be a time above 0, such as 10ms")
	}
	return quantum, nil
}

func parseParallelism(text string) ([]int, error) {
	counts, err := cli.CPUs(text)
	if err != nil || slices.Contains(counts, 0) {
		return nil, fmt.Errorf("%q is not a list of numbers of threads from 1 up, such as 1-2,8", text)
	}
	return counts, nil
}
