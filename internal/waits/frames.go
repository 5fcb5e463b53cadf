package waits

import (
	"slices"

	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// noStack stands for the stack of a wait that has none.
var noStack = profile.Frame{Symbol: "[no stack]", Plain: true, Mode: perfdata.ModeUser}

// A frameTable holds the frames of a sum, which outlive the stream.
type frameTable struct {
	stream *profile.Stream
	all    []profile.Frame   // the first is noStack
	ids    []profile.FrameID // by the stream's; 0 until it is met
}

// of returns a span's innermost function that isn't inlined, and appends its stack, of at most maxStack addresses unless that is 0.
func (t *frameTable) of(span *Span, stack []profile.FrameID, maxStack int) (profile.FrameID, []profile.FrameID) {
	if t.all == nil {
		t.all = append(t.all, noStack)
	}
	if span.Sample == nil {
		return 0, append(stack, 0)
	}
	leaf, locations := span.Sample.Frame, span.Sample.Stack
	if span.State != Running {
		leaf, locations = outsideScheduler(t.stream, leaf, locations)
	}
	addresses := 0
	for _, location := range locations {
		id := t.id(location.Frame)
		if stack = append(stack, id); !t.all[id].Inlined {
			if addresses++; addresses == maxStack {
				break
			}
		}
	}
	return t.id(leaf), stack
}

// OutsideScheduler returns the sample of a wait as [Read] counts it, without the frames that every wait has.
func (j *Join) OutsideScheduler(s profile.ResolvedSample) profile.ResolvedSample {
	s.Frame, s.Stack = outsideScheduler(j.stream, s.Frame, s.Stack)
	return s
}

// outsideScheduler drops the frames that every wait has, so that its own time goes to the
// function that chose to wait, such as do_nanosleep or pipe_read.
func outsideScheduler(stream *profile.Stream, leaf profile.FrameID, stack []profile.Location) (profile.FrameID, []profile.Location) {
	rest := stack
	for i, location := range stack {
		frame := stream.Frame(location.Frame)
		if frame.Mode != perfdata.ModeKernel {
			break
		}
		if frame.Symbol == "__schedule" || frame.Symbol == "schedule" {
			rest = stack[i+1:]
		}
	}
	caller := slices.IndexFunc(rest, func(l profile.Location) bool { return !stream.Frame(l.Frame).Inlined })
	if len(rest) == len(stack) || caller < 0 {
		return leaf, stack
	}
	return rest[caller].Frame, rest
}

func (t *frameTable) id(inStream profile.FrameID) profile.FrameID {
	if missing := int(inStream) + 1 - len(t.ids); missing > 0 {
		t.ids = append(t.ids, make([]profile.FrameID, missing)...)
	}
	if t.ids[inStream] == 0 {
		t.ids[inStream], t.all = profile.FrameID(len(t.all)), append(t.all, *t.stream.Frame(inStream))
	}
	return t.ids[inStream]
}
