package webpage

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/annotate"
	"github.com/perfrep/perfrep/internal/sys/parallel"
	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/profile"
)

// maxInstructions bounds the code in a page.
const maxInstructions = 150_000

// A listing is a function's code, without figures. The page works those out for what is in view.
type listing struct {
	Name         string        `json:"name"`
	Note         string        `json:"note"` // says why it has no code, or no lines
	Instructions []instruction `json:"instructions"`
	Lines        []line        `json:"lines"`
}

type instruction struct {
	Text    string `json:"text"`
	Inlined string `json:"inlined,omitempty"` // the function that it came from
	Line    int    `json:"line"`              // an index in Lines, or -1
	Loops   int    `json:"loops,omitempty"`   // how many it is in
}

// A line is a line of source or, without a number, the heading of a file.
type line struct {
	Number int    `json:"number,omitempty"`
	Text   string `json:"text"`
}

// addListings adds the code of the hottest functions, and gives the sums the instructions of their sampled frames.
func (all *Summary) addListings(frames []profile.Frame, sampled []profile.FrameID, annotator *annotate.Annotator) {
	type listed struct {
		*annotate.Annotation
		first int // of its instructions, among those of all listings
	}
	hot := annotate.Hottest(all.shares(frames, sampled))
	annotations, errs := make([]*annotate.Annotation, len(hot)), make([]error, len(hot))
	parallel.Together(len(hot), func(i int) { annotations[i], errs[i] = annotator.Code(hot[i]) })
	functions, count := map[annotate.Function]listed{}, 0
	for i, f := range hot {
		an, err := annotations[i], errs[i]
		if err == nil && count+len(an.Instructions) > maxInstructions {
			continue
		}
		functions[f] = listed{an, count}
		if err != nil { // one instruction stands for them all, and leads to the reason
			all.listings, count = append(all.listings, listing{Note: printable.String("No code: " + err.Error() + "."), Instructions: []instruction{{Line: -1}}}), count+1
		} else {
			all.listings, count = append(all.listings, newListing(an)), count+len(an.Instructions)
		}
	}
	numbers := make([]int32, len(frames))
	for i := range frames {
		f, _ := annotate.FunctionOf(&frames[i])
		switch l, ok := functions[f]; {
		case ok && l.Annotation == nil:
			numbers[i] = int32(1 + l.first)
		case ok:
			if index, inside := l.IndexAt(frames[i].Address); inside {
				numbers[i] = int32(1 + l.first + index)
			}
		}
	}
	for i, frame := range sampled {
		all.sums[i].instruction = numbers[frame]
	}
}

// shares returns each function's largest share of any event.
func (all *Summary) shares(frames []profile.Frame, sampled []profile.FrameID) map[annotate.Function]float64 {
	type frameInEvent struct {
		frame profile.FrameID
		event int32
	}
	byFrame, totals := map[frameInEvent]uint64{}, make([]uint64, len(all.events))
	for i, s := range all.sums {
		event, stack := all.groups.Values[s.group].event, all.stacks.Values[s.stack]
		for len(stack) > 1 && all.frames.Values[stack[len(stack)-1]].marks&markInlined != 0 {
			stack = stack[:len(stack)-1]
		}
		if totals[event] += s.period; all.frames.Values[stack[len(stack)-1]].marks&markHidden == 0 {
			byFrame[frameInEvent{sampled[i], event}] += s.period
		}
	}
	periods := map[annotate.Function][]uint64{}
	for at, period := range byFrame {
		if f, named := annotate.FunctionOf(&frames[at.frame]); named {
			if periods[f] == nil {
				periods[f] = make([]uint64, len(totals))
			}
			periods[f][at.event] += period
		}
	}
	shares := map[annotate.Function]float64{}
	for f, byEvent := range periods {
		for event, period := range byEvent {
			shares[f] = max(shares[f], float64(period)/float64(max(totals[event], 1)))
		}
	}
	return shares
}

func newListing(an *annotate.Annotation) listing {
	l := listing{Name: printable.String(an.Name), Instructions: make([]instruction, len(an.Instructions))}
	var notes []string
	if an.NoLines != nil {
		notes = append(notes, an.NoLines.Error())
	}
	for i := range an.Instructions {
		in := &an.Instructions[i]
		l.Instructions[i] = instruction{Text: printable.Code(fmt.Sprintf("%x: %s", in.Address, in.Text)), Line: -1}
		if len(in.Frames) > 1 {
			l.Instructions[i].Inlined = printable.String(in.Frames[0].Name)
		}
		if in.Loop != nil {
			l.Instructions[i].Loops = in.Loop.Depth
		}
	}
	for _, excerpt := range an.SourceView().Excerpts {
		name, text := printable.String(path.Base(excerpt.Source.Path)), excerpt.Source.Text()
		if l.Lines = append(l.Lines, line{Text: name}); text.Err != nil && !slices.Contains(notes, text.Err.Error()) {
			notes = append(notes, text.Err.Error())
		} else if text.Doubt != "" {
			notes = append(notes, path.Base(excerpt.Source.Path)+": "+text.Doubt)
		}
		for _, source := range excerpt.Lines {
			for _, i := range source.Instructions {
				l.Instructions[i].Line = len(l.Lines)
			}
			if text.Err != nil {
				source.Text = fmt.Sprintf("%s:%d", path.Base(excerpt.Source.Path), source.Number)
			}
			l.Lines = append(l.Lines, line{source.Number, printable.Code(source.Text)})
		}
	}
	if len(notes) > 0 {
		l.Note = printable.String("Source: " + strings.Join(notes, "; ") + ".")
	}
	return l
}
