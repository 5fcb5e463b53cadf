package diff

import (
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/annotate"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// A LineFinder divides the cost of one side's recordings by source line, while their files are
// still at hand. As in annotate, code that was inlined from a library counts for the line that called it.
// The zero value is ready for use.
type LineFinder struct {
	annotations map[functionID]*annotate.Annotation // nil where there is none
	code        map[sourceLine]lineCode
}

// A functionID is the same for one function in several recordings.
type functionID struct {
	path, symbol string
	buildID      perfdata.BuildID
	start        uint64
}

type sourceLine struct {
	path   string
	number int
}

type lineCode struct {
	// operations lists the mnemonics of the line's instructions, with what they call
	// or refer to. That identifies the line in another build.
	operations string
	function   string // that holds those instructions
	text       string
}

// Lines is a run's cost by function and line.
type Lines struct {
	frames  []profile.Frame
	samples []profile.Sample
	code    map[sourceLine]lineCode
}

// WantsLines reports whether recordings should go through a [LineFinder]. They must then be read by address.
func (o Options) WantsLines() bool {
	byFunction := len(o.Keys) == 0 || slices.Contains(o.Keys, report.Symbol)
	return o.Graphs && byFunction && !o.ProfileOptions().ByAddress && !o.ProfileOptions().ByLine
}

// A charge is a sample's weight at one instruction of a function whose row it counts for.
type charge struct {
	sample int
	frame  profile.FrameID
	isCall bool // the frame's address follows the instruction
}

// Find returns the lines of a profile.
func (lf *LineFinder) Find(p *profile.Profile, annotator *annotate.Annotator, opts Options) *Lines {
	if lf.code == nil {
		lf.annotations, lf.code = map[functionID]*annotate.Annotation{}, map[sourceLine]lineCode{}
	}
	charges := chargesOf(p, opts)
	lf.annotateHottest(p, charges, annotator)
	lines := &Lines{code: lf.code}
	numbers := map[charge]profile.FrameID{}
	for _, c := range charges {
		s, at := p.Samples[c.sample], charge{frame: c.frame, isCall: c.isCall}
		if _, known := numbers[at]; !known {
			numbers[at], lines.frames = profile.FrameID(len(lines.frames)), append(lines.frames, lf.withLine(p.Frames[c.frame], c.isCall))
		}
		s.Frame, s.Stack = numbers[at], nil
		lines.samples = append(lines.samples, s)
	}
	return lines
}

// chargesOf attributes each sample to the same functions as the comparison does.
func chargesOf(p *profile.Profile, opts Options) (charges []charge) {
	var inFilter []bool
	if len(opts.Report.Filter.DSOs) > 0 && !opts.Children {
		inFilter = framesIn(p.Frames, opts.inFilter())
	}
	for i, s := range p.Samples {
		first := len(charges)
		charges = append(charges, charge{i, s.Frame, false})
		for _, id := range s.Stack {
			f := &p.Frames[id]
			isCharged := func(c charge) bool { return p.Frames[c.frame].File == f.File && p.Frames[c.frame].Offset == f.Offset }
			switch {
			case f.Inlined:
			case inFilter != nil && inFilter[id] && !inFilter[charges[first].frame]:
				charges[first] = charge{i, id, true}
			case opts.Children && !slices.ContainsFunc(charges[first:], isCharged):
				charges = append(charges, charge{i, id, true})
			}
		}
	}
	return charges
}

func idOf(f annotate.Function) functionID {
	return functionID{f.File.Path, f.Symbol, f.File.BuildID, uint64(f.Start)}
}

func (lf *LineFinder) annotateHottest(p *profile.Profile, charges []charge, annotator *annotate.Annotator) {
	counts := map[annotate.Function]uint64{}
	for _, c := range charges {
		if f, named := annotate.FunctionOf(&p.Frames[c.frame]); named {
			counts[f] += p.Samples[c.sample].Count
		}
	}
	for _, f := range annotate.Hottest(counts) {
		if _, tried := lf.annotations[idOf(f)]; tried {
			continue
		}
		an, err := annotator.Code(f)
		if lf.annotations[idOf(f)] = an; err == nil { // without code, a function's cost has no line
			lf.addCode(an)
		}
	}
}

func (lf *LineFinder) addCode(an *annotate.Annotation) {
	for _, excerpt := range an.SourceView().Excerpts {
		for _, line := range excerpt.Lines {
			var operations []string
			for _, i := range line.Instructions {
				operations = append(operations, operationOf(an, &an.Instructions[i]))
			}
			// Of several functions that have a line, both builds should take the same.
			at := sourceLine{excerpt.Source.Path, line.Number}
			if known, ok := lf.code[at]; operations != nil && (!ok || an.Name < known.function) {
				slices.Sort(operations)
				lf.code[at] = lineCode{strings.Join(operations, " "), an.Name, strings.TrimSpace(line.Text)}
			}
		}
	}
}

// operationOf leaves out of an instruction the registers and addresses, which change with any edit.
func operationOf(an *annotate.Annotation, in *annotate.Instruction) string {
	mnemonic, _, _ := strings.Cut(in.Text, " ")
	if in.Destination != nil && in.Destination.Function == an.Function {
		return mnemonic
	}
	_, name, _ := strings.Cut(in.Text, "<")
	name, _, _ = strings.Cut(name, "+0x")
	return mnemonic + "<" + name
}

func (c lineCode) isLike(other lineCode) bool {
	if c.text != "" && other.text != "" {
		return c.text == other.text
	}
	return c.operations == other.operations
}

// withLine returns a frame with its line, if that is known, in place of its address.
func (lf *LineFinder) withLine(frame profile.Frame, isCall bool) profile.Frame {
	address := frame.Address
	if frame.Address = 0; isCall {
		address--
	}
	f, named := annotate.FunctionOf(&frame)
	if !named || lf.annotations[idOf(f)] == nil {
		return frame
	}
	an := lf.annotations[idOf(f)]
	if i, inside := an.IndexAt(address); inside {
		if depth, ok := an.Instructions[i].OwnFrame(); ok {
			frame.Source, frame.Line = an.Instructions[i].Frames[depth].Source.Path, an.Instructions[i].Frames[depth].Line
		}
	}
	return frame
}
