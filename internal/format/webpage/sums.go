package webpage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/number/intern"
	"github.com/perfrep/perfrep/internal/number/radix"
	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/internal/waits"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// A Summary is all the samples of a page, in sums that it can add up for any event, thread and span.
// Until sort is called, its numbers depend on the order of the profiles' samples.
type Summary struct {
	Unnamed []report.UnnamedFile // as in a report

	page     *Page
	listings []listing
	events   []event
	frames   intern.Table[frame]
	threads  intern.Table[thread]
	stacks   intern.Slices
	groups   intern.Table[group]
	totals   []uint64 // by group: what it adds to the period that shares are taken of
	sums     []sum
}

type event struct {
	Name       string `json:"name"`
	IsTime     bool   `json:"isTime"` // its periods are nanoseconds
	HasWaits   bool   `json:"hasWaits"`
	HasCallers bool   `json:"hasCallers"`
}

type thread struct {
	Comm string `json:"comm"`
	TID  int32  `json:"tid"`
}

// A group is the sums that a choice of event, thread and span takes all or none of.
type group struct {
	event, slice int32
	thread       int32 // noThread for the samples that the filter hides
	waiting      int32 // 1 for waits
	divisor      int32 // of its periods: for latency, how many threads were running
}

const noThread = -1

type sum struct {
	group, stack    int32
	instruction     int32 // 1 + an index in all listings' instructions, or 0
	samples, period uint64
}

// add adds a profile's samples, and returns the sampled frame of each sum that this makes. A sample passes a filter
// on files or symbols if any of its frames does, so that the page has all the samples of each function that passes.
func (all *Summary) add(p *profile.Profile, index *report.Index) (sampled []profile.FrameID) {
	page := all.page
	events := all.addEvents(p, index.Samples, page.Weighted)
	stacks := stackMaker{index: index, columns: page.Options.Columns, all: &all.frames, numbers: make([]int32, len(p.Frames))}
	groupOf := make([]int32, slices.Max(index.Origins)+1) // 1 + its number, or 0 until it is met
	all.sums, sampled = slices.Grow(all.sums, len(index.Samples)), make([]profile.FrameID, 0, len(index.Samples))
	all.totals = slices.Grow(all.totals, len(groupOf))
	for i := range index.Samples {
		s, origin := &index.Samples[i], index.Origins[i]
		if groupOf[origin] == 0 {
			g := page.groupOf(p, s, events[s.Event])
			if index.ShowsOrigin(origin) {
				g.thread = all.threads.Number(threadOf(index.Row(origin, s.Frame), page.Options.Columns))
			}
			if groupOf[origin] = 1 + all.groups.Number(g); len(all.totals) < len(all.groups.Values) {
				all.totals = append(all.totals, 0)
			}
		}
		g := groupOf[origin] - 1
		if !page.Options.Relative || index.ShowsOrigin(origin) && index.ShowsFrame(s.Frame) {
			all.totals[g] += s.Period
		}
		if index.ShowsOrigin(origin) && (index.ShowsFrame(s.Frame) || slices.ContainsFunc(s.Stack, index.ShowsFrame)) {
			stack := all.stacks.Number(stacks.stackOf(s, all.events[events[s.Event]].HasCallers))
			all.sums, sampled = append(all.sums, sum{g, stack, 0, s.Count, s.Period}), append(sampled, s.Frame)
		}
	}
	return sampled
}

// addEvents adds the events that have samples, and returns the page's number for each of the profile's.
func (all *Summary) addEvents(p *profile.Profile, samples []profile.Sample, weighted bool) []int32 {
	sampled, hasCallers := make([]bool, len(p.Header.Events)), make([]bool, len(p.Header.Events))
	for i := range samples {
		s := &samples[i]
		sampled[s.Event], hasCallers[s.Event] = true, hasCallers[s.Event] || len(s.Stack) > 0
	}
	numbers := make([]int32, len(sampled))
	for i, e := range p.Header.Events {
		if numbers[i] = int32(len(all.events)); sampled[i] {
			hasWaits := e.Name == waits.OffCPUEvent || e.Name == waits.WallEvent
			all.events = append(all.events, event{printable.String(e.Name), e.IsClock() && !weighted, hasWaits, hasCallers[i]})
		}
	}
	return numbers
}

// groupOf leaves it to the caller to fill in the thread.
func (page *Page) groupOf(p *profile.Profile, s *profile.Sample, event int32) group {
	label := func(name string) profile.LabelValue {
		if i := slices.Index(p.Labels, name); i >= 0 {
			return p.LabelSets[s.Labels][i]
		}
		return profile.LabelValue{}
	}
	g := group{event: event, slice: int32(label(SliceLabel).Number), thread: noThread, divisor: 1}
	if name := p.Header.Events[s.Event].Name; name == waits.OffCPUEvent || name == waits.WallEvent && label(waits.StateLabel).Text != waits.Running.String() {
		g.waiting = 1
	}
	if page.ByLatency {
		g.divisor = max(int32(label(report.Parallelism.String()).Number), 1)
	}
	return g
}

// threadOf adds to the name the keys that a sample carries, so that the page's choice of command tells them apart.
func threadOf(row report.Row, columns []report.Field) thread {
	parts := []string{row.Comm}
	for _, key := range columns {
		if key.IsLabel() {
			parts = append(parts, "("+row.Text(key)+")")
		}
	}
	return thread{printable.String(strings.Join(parts, " ")), row.Thread.ID}
}

// sort puts everything in an order that depends only on its content, and adds up the sums that are alike.
func (all *Summary) sort() {
	frameRanks := sortValues(all.frames.Values, compareFrames)
	for _, stack := range all.stacks.Values {
		for i, f := range stack {
			stack[i] = frameRanks[f]
		}
	}
	stackRanks := sortValues(all.stacks.Values, slices.Compare)
	threadRanks := sortValues(all.threads.Values, func(a, b thread) int { return cmp.Or(cmp.Compare(a.Comm, b.Comm), cmp.Compare(a.TID, b.TID)) })
	for i, g := range all.groups.Values {
		if g.thread != noThread {
			all.groups.Values[i].thread = threadRanks[g.thread]
		}
	}
	groupRanks := sortValues(all.groups.Values, func(a, b group) int {
		return cmp.Or(cmp.Compare(a.event, b.event), cmp.Compare(a.slice, b.slice), cmp.Compare(a.thread, b.thread),
			cmp.Compare(a.waiting, b.waiting), cmp.Compare(a.divisor, b.divisor))
	})
	for g, total := range slices.Clone(all.totals) {
		all.totals[groupRanks[g]] = total
	}
	for i, s := range all.sums {
		all.sums[i].group, all.sums[i].stack = groupRanks[s.group], stackRanks[s.stack]
	}
	all.sums = merged(all.sums)
}

// sortValues sorts distinct values, and returns where each has gone.
func sortValues[T any](values []T, compare func(a, b T) int) (ranks []int32) {
	order, before := radix.Indexes(len(values)), slices.Clone(values)
	slices.SortFunc(order, func(a, b int32) int { return compare(before[a], before[b]) })
	ranks = make([]int32, len(values))
	for rank, i := range order {
		ranks[i], values[rank] = int32(rank), before[i]
	}
	return ranks
}

// merged sorts the sums in place, and keeps one for all that differ only in weight.
func merged(sums []sum) []sum {
	slices.SortFunc(sums, compareSums)
	kept := sums[:0]
	for _, s := range sums {
		if n := len(kept) - 1; n >= 0 && compareSums(kept[n], s) == 0 {
			kept[n].samples, kept[n].period = kept[n].samples+s.samples, kept[n].period+s.period
		} else {
			kept = append(kept, s)
		}
	}
	return kept
}

func compareSums(a, b sum) int {
	return int(cmp.Or(a.group-b.group, a.stack-b.stack, a.instruction-b.instruction))
}
