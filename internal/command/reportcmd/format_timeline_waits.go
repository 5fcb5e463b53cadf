package reportcmd

import (
	"errors"
	"fmt"
	"slices"

	"github.com/perfrep/perfrep/internal/format/timeline"
	"github.com/perfrep/perfrep/internal/waits"
	"github.com/perfrep/perfrep/profile"
)

var errNoSwitches = errors.New("it has no records of context switches, so waits can't be timed: record with perfrep record --off-cpu")

// waitNames has the frame that ends a wait's stack.
var waitNames = map[waits.State]string{waits.Blocked: "[blocked]", waits.Preempted: "[preempted]", waits.Waiting: "[waiting]"}

// A pendingWait is kept until the recording ends, since a later loss may yet shorten it.
type pendingWait struct {
	thread        timeline.Thread
	start, length uint64
	stack         int32
}

func (b *timelineBuilder) showsState(state waits.State) bool {
	if len(b.waiting.States) > 0 {
		return slices.Contains(b.waiting.States, state)
	}
	return state != waits.Running || !b.waiting.OffCPU
}

// showsTimeOf reports whether some of a span is within --time, or may be.
func (b *timelineBuilder) showsTimeOf(span *waits.Span) bool {
	last := span.Start
	if span.State != waits.Running && span.Length > 0 {
		last += span.Length - 1
	}
	return span.Start == 0 || b.times.Overlaps(span.Start, last)
}

// addWait judges a wait as the sample that began it. One without a sample has no file or symbol to match.
func (b *timelineBuilder) addWait(thread timeline.Thread, wait *waits.Span) {
	if len(b.cpus) > 0 && !slices.Contains(b.cpus, int(wait.CPU)) {
		return
	}
	b.stack = b.stack[:0]
	if f := &b.options.Filter; wait.Sample != nil {
		sample := b.join.OutsideScheduler(*wait.Sample)
		if !b.filter.Keeps(b.stream, &sample) {
			return
		}
		b.stack = b.stackOf(&sample)
	} else if len(f.DSOs)+len(f.Symbols) > 0 || f.SymbolPart != "" || !b.filter.KeepsThread(wait.Comm, wait.PID, wait.TID) {
		return
	}
	if wait.Start == 0 {
		b.untimedWaits++
		return
	}
	b.stack = append(b.stack, b.timeline.WaitFrame(waitNames[wait.State]))
	b.waits = append(b.waits, pendingWait{thread, wait.Start, wait.Length, b.timeline.Stack(b.stack)})
}

// finishWaits puts on the timeline those parts of a recording's waits that are certain, and within --time.
func (b *timelineBuilder) finishWaits() {
	for _, wait := range b.waits {
		length := b.join.Certain(wait.start, wait.length)
		if length < wait.length {
			b.cutWaits++
		}
		if length == 0 {
			continue
		}
		for part := range b.times.Clip(profile.TimeRange{From: wait.start, To: wait.start + length - 1}) {
			b.timeline.AddWait(wait.thread, part.From, part.To-part.From+1, wait.stack)
		}
	}
	b.waits, b.cutWaits = nil, b.cutWaits+b.join.Cut()
}

func (b *timelineBuilder) waitWarnings() (warnings []string) {
	if b.cutWaits > 0 {
		warnings = append(warnings, warningPrefix+waits.CutWarning(b.cutWaits)+"\n")
	}
	if b.untimedWaits > 0 {
		warnings = append(warnings, fmt.Sprintf("%s%d sums of waits are left out, since they have no time: record with perfrep record --off-cpu\n", warningPrefix, b.untimedWaits))
	}
	return warnings
}
