// Package timeline keeps each thread's samples and waits in order of time, and
// writes them for the Firefox Profiler and for speedscope.
//
// Both formats list their frames apart from their samples, and each thread apart
// from the others, so nothing can be written before the recording ends. A sample
// is kept as three integers, and stacks share their outer frames.
package timeline

import (
	"github.com/perfrep/perfrep/internal/number/intern"
)

// A Timeline is what the two formats are made from. Its output depends only on
// what was added, and in which order.
type Timeline struct {
	Title  string
	Events []Event

	functions intern.Table[Function]
	frames    intern.Table[frame]
	sources   intern.Table[string]
	stacks    intern.Table[stackNode]
	lastStack []int32 // the nodes of the last stack, outermost first
	threadIDs intern.Table[threadID]
	threads   []thread // by number in threadIDs
}

// An Event is something that was sampled.
type Event struct {
	Name    string
	IsClock bool // its periods are nanoseconds
}

// A Function is what a viewer sums by.
type Function struct {
	Name     string
	DSO      string
	Category Category

	// These tell apart functions of one name: where its code starts, or the source of an inlined one.
	Offset      uint64
	InlinedFrom string
}

// A Category gives a function its colour.
type Category uint8

// The values of Category.
const (
	User Category = iota
	Kernel
	waiting
)

// A Frame is a place in a function. What isn't known is zero.
type Frame struct {
	Function
	Source          string
	Line, StartLine int
}

type frame struct {
	function, source int32
	line, startLine  int
}

// A stackNode is a frame and the stack of its caller.
type stackNode struct{ caller, frame int32 }

const noStack = -1

// A Thread says where a sample was taken. A thread is shown with its latest name.
type Thread struct {
	Host     string
	PID, TID int32
	Comm     string
}

type threadID struct {
	host     string
	pid, tid int32
}

type thread struct {
	Thread
	latest  uint64    // the time of its name
	samples [][]entry // by event
	waits   []entry
}

// An entry is a sample or a wait.
type entry struct {
	time   uint64 // of a wait, its start
	weight uint64 // the period, or the nanoseconds of waiting
	stack  int32
	isWait bool
}

// Frame returns the number that stands for f in a stack.
func (t *Timeline) Frame(f Frame) int32 {
	return t.frames.Number(frame{t.functions.Number(f.Function), t.sources.Number(f.Source), f.Line, f.StartLine})
}

// AddSample adds a sample of one of t.Events.
func (t *Timeline) AddSample(at Thread, event int, time, period uint64, stack int32) {
	th := t.thread(at, time)
	for len(th.samples) <= event {
		th.samples = append(th.samples, nil)
	}
	th.samples[event] = append(th.samples[event], entry{time: time, weight: period, stack: stack})
}

// WaitFrame returns the frame that ends the stack of a wait, and says what kind of wait it is.
func (t *Timeline) WaitFrame(name string) int32 {
	return t.Frame(Frame{Function: Function{Name: name, Category: waiting}})
}

// AddWait adds a time in which a thread didn't run. Its stack ends in a [Timeline.WaitFrame].
func (t *Timeline) AddWait(at Thread, start, duration uint64, stack int32) {
	th := t.thread(at, start)
	th.waits = append(th.waits, entry{time: start, weight: duration, stack: stack, isWait: true})
}

// IsEmpty reports whether there is no sample and no wait.
func (t *Timeline) IsEmpty() bool { return len(t.threads) == 0 }

func (t *Timeline) thread(at Thread, time uint64) *thread {
	i := int(t.threadIDs.Number(threadID{at.Host, at.PID, at.TID}))
	if i == len(t.threads) {
		t.threads = append(t.threads, thread{})
	}
	th := &t.threads[i]
	if time >= th.latest {
		th.Thread, th.latest = at, time
	}
	return th
}

// Stack returns the number that stands for frames, which has the outermost first.
func (t *Timeline) Stack(frames []int32) int32 {
	node := int32(noStack)
	for depth, frame := range frames {
		next := stackNode{node, frame}
		// The outer frames are mostly the last stack's, and need no look-up.
		if depth >= len(t.lastStack) || t.stacks.Values[t.lastStack[depth]] != next {
			t.lastStack = append(t.lastStack[:depth], t.stacks.Number(next))
		}
		node = t.lastStack[depth]
	}
	return node
}

// A declaration is the source file of a function, and the line on which it starts.
type declaration struct {
	source int32
	line   int
}

const noSource = -1

// declarations returns each function's. Both formats give a function one file,
// so where its code is from several, it gets the one that most of its frames name.
func (t *Timeline) declarations() []declaration {
	all, most := make([]declaration, len(t.functions.Values)), make([]int, len(t.functions.Values))
	for i := range all {
		all[i].source = noSource
	}
	counts := map[[2]int32]int{}
	for _, f := range t.frames.Values {
		if t.sources.Values[f.source] == "" {
			continue
		}
		key := [2]int32{f.function, f.source}
		if counts[key]++; counts[key] > most[f.function] {
			most[f.function], all[f.function] = counts[key], declaration{f.source, f.startLine}
		}
	}
	return all
}
