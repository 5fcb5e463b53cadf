package listing

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/perfrep/perfrep/internal/number/capped"
	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/perfdata"
)

type threadID struct{ pid, tid int32 }

// threadCounts is what the counters of one thread came to.
type threadCounts struct {
	threadID
	first   perfdata.Moment
	byEvent map[int]uint64
}

// Threads writes each thread's count of each event, as perf report -T does: a
// line for each thread or, if raw, for each count.
func Threads(w io.Writer, r *perfdata.Reader, raw bool) error {
	threads, events, err := readCounts(r)
	if err != nil {
		return err
	}
	if len(threads) == 0 {
		return errors.New("-T: it has no counts of threads: record with perf record -s; the kernel writes them when a thread or child process ends")
	}
	name := func(event int) string { return printable.String(r.Header().Events[event].Name) }
	rows := [][]string{{"PID", "TID"}}
	if raw {
		rows[0] = append(rows[0], "Name", "Raw", "Count")
	} else {
		for _, event := range events {
			rows[0] = append(rows[0], name(event))
		}
	}
	for _, t := range threads {
		row := []string{strconv.Itoa(int(t.pid)), strconv.Itoa(int(t.tid))}
		for _, event := range events {
			if count := strconv.FormatUint(t.byEvent[event], 10); raw {
				rows = append(rows, slices.Concat(row, []string{name(event), strconv.FormatInt(int64(event), 16), count}))
			} else {
				row = append(row, count)
			}
		}
		if !raw {
			rows = append(rows, row)
		}
	}
	return writeAligned(w, rows)
}

// readCounts returns the threads and the events, each in the order of their first readings.
func readCounts(r *perfdata.Reader) (_ []*threadCounts, events []int, err error) {
	threads, seen := map[threadID]*threadCounts{}, map[int]perfdata.Moment{}
	err = visitNonSamples(r, func(other *perfdata.Other) {
		read, ok := other.Decoded.(*perfdata.Read)
		if !ok {
			return
		}
		id := threadID{read.PID, read.TID}
		t := threads[id]
		if t == nil {
			t = &threadCounts{id, read.Moment, map[int]uint64{}}
			threads[id] = t
		}
		if read.Compare(t.first) < 0 {
			t.first = read.Moment
		}
		for _, c := range read.Counters {
			// Each member of a group has a record of its own, which repeats the others' readings.
			if c.Event == read.Event || len(read.Counters) == 1 && c.Event >= 0 {
				t.byEvent[c.Event] = capped.Add(t.byEvent[c.Event], c.Value)
				if first, ok := seen[c.Event]; !ok || read.Compare(first) < 0 {
					seen[c.Event] = read.Moment
				}
			}
		}
	})
	byEnd := func(a, b *threadCounts) int { return a.first.Compare(b.first) }
	events = slices.SortedFunc(maps.Keys(seen), func(a, b int) int { return seen[a].Compare(seen[b]) })
	return slices.SortedFunc(maps.Values(threads), byEnd), events, err
}

// writeAligned writes columns that are aligned to the right. The first row is a comment.
func writeAligned(w io.Writer, rows [][]string) error {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	out, before := bufio.NewWriter(w), "# "
	for _, row := range rows {
		for i, cell := range row {
			fmt.Fprintf(out, "%s%*s", before, widths[i], cell)
			before = "  "
		}
		fmt.Fprintln(out)
	}
	return out.Flush()
}
