package diff

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/perfrep/perfrep/demangle"
	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/format/saved"
	"github.com/perfrep/perfrep/internal/number/capped"
	"github.com/perfrep/perfrep/internal/number/intern"
	"github.com/perfrep/perfrep/internal/text/stable"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// A Side is one of the two versions of the program.
type Side uint8

// The values of Side.
const (
	Base Side = iota
	Head
)

func (s Side) String() string { return [...]string{Base: "base", Head: "head"}[s] }

// Runs holds the runs of both sides. Runs of one program have mostly the same
// functions and stacks, so each of those is kept once. The zero value is empty.
type Runs struct {
	sides [2][]*run

	files       intern.Table[fileName]
	shared      []*dso.File // by index in files
	comms       intern.Table[string]
	threads     intern.Table[profile.Thread]
	frames      intern.Table[profile.Frame]
	stacks      intern.Table[string] // of frame numbers as varints, innermost first
	stackFrames int                  // in all of them

	code [2]map[sourceLine]lineCode // by side

	labelNames intern.Table[string]
	labelIDs   intern.Table[string]
	labelSets  []map[string]profile.LabelValue // by index in labelIDs
}

type fileName struct{ name, path string }

// A run is what a comparison needs of one recording, or of what was saved of one.
type run struct {
	name    string      // for messages
	saved   saved.Input // without its profiles; its Kind is empty for a recording
	events  []string
	sums    []report.Weight // of its samples, by event
	samples []sample
	// inclusive is the rows of a saved report by their Children. It is nil without that column.
	inclusive []sample
	lines     []sample // its cost by function and line; nil if unknown

	hasCallers bool
	mangling   stable.Mangling
	symbols    []int32 // the numbers of its frames that have a name

	damaged  bool
	outliers []error

	host        string
	first, last uint64        // the times of its samples; 0 if unknown
	wall        time.Duration // 0 if unknown
}

func (r *run) isSaved() bool { return r.saved.Kind != "" }

// A sample is a [profile.Sample], by the numbers that [Runs] gave its parts.
type sample struct {
	event, thread, cpu, labels, frame, stack int32
	count, period                            uint64
}

// Add adds a run. A recording is an input of no kind, whose profile was read with [Options.ProfileOptions].
func (rs *Runs) Add(side Side, name string, in *saved.Input) { rs.AddWithLines(side, name, in, nil) }

// AddWithLines is Add with what a [LineFinder] found in the recording, unless that is nil.
func (rs *Runs) AddWithLines(side Side, name string, in *saved.Input, lines *Lines) {
	p, h := in.Profile, in.Profile.Header
	r := &run{
		name: name, saved: *in, sums: make([]report.Weight, len(h.Events)), damaged: len(p.Damage) > 0, outliers: p.Outliers,
		host: h.Hostname, first: h.FirstSample, last: h.LastSample, wall: p.Stats.Duration,
	}
	r.saved.Profile, r.saved.Inclusive = nil, nil
	for _, e := range h.Events {
		r.events = append(r.events, e.Name)
		r.hasCallers = r.hasCallers || e.SampleFields&perfdata.SampleCallchain != 0
	}
	for _, s := range p.Samples {
		add(&r.sums[s.Event], report.Weight{Samples: s.Count, Period: s.Period})
		r.hasCallers = r.hasCallers || len(s.Stack) > 1
	}
	for _, f := range p.Files {
		rs.internFile(f)
	}
	for _, comm := range p.Comms {
		rs.comms.Number(comm)
	}
	frames, symbols := make([]int32, len(p.Frames)), []string(nil)
	for i, f := range p.Frames {
		if f.File = rs.internFile(f.File); lines != nil {
			f.Address = 0 // only the lines needed it
		}
		if frames[i] = rs.frames.Number(f); f.Symbol != "" {
			symbols, r.symbols = append(symbols, f.Symbol), append(r.symbols, frames[i])
		}
	}
	labels := rs.addLabels(p)
	r.mangling, r.samples = stable.RustMangling(symbols), rs.pack(p.Samples, frames, labels)
	if in.Inclusive != nil {
		r.inclusive = rs.pack(in.Inclusive.Samples, frames, labels)
	}
	if lines != nil {
		frames = make([]int32, len(lines.frames))
		for i, f := range lines.frames {
			f.File = rs.internFile(f.File)
			frames[i] = rs.frames.Number(f)
		}
		r.samples, r.lines, rs.code[side] = merged(r.samples), merged(rs.pack(lines.samples, frames, labels)), lines.code
	}
	rs.sides[side] = append(rs.sides[side], r)
}

// internFile returns the one file that stands for all of a name and path.
func (rs *Runs) internFile(f *dso.File) *dso.File {
	if f == nil {
		return nil
	}
	i := rs.files.Number(fileName{f.Name, f.Path})
	if int(i) == len(rs.shared) {
		rs.shared = append(rs.shared, &dso.File{Name: f.Name, Path: f.Path, Kind: f.Kind})
	}
	return rs.shared[i]
}

// addLabels returns the numbers of a profile's label sets. Without labels it has one, which is empty.
func (rs *Runs) addLabels(p *profile.Profile) []int32 {
	numbers := make([]int32, max(len(p.LabelSets), 1))
	for i := range numbers {
		set := map[string]profile.LabelValue{}
		for column, name := range p.Labels {
			rs.labelNames.Number(name)
			if i < len(p.LabelSets) { // a run without samples has none
				set[name] = p.LabelSets[i][column]
			}
		}
		if numbers[i] = rs.labelIDs.Number(fmt.Sprintf("%#v", set)); int(numbers[i]) == len(rs.labelSets) {
			rs.labelSets = append(rs.labelSets, set)
		}
	}
	return numbers
}

// labelSetsByName returns the labels of all runs, as a profile has them.
func (rs *Runs) labelSetsByName() (names []string, sets [][]profile.LabelValue) {
	sets = make([][]profile.LabelValue, len(rs.labelSets))
	for i, set := range rs.labelSets {
		for _, name := range rs.labelNames.Values {
			sets[i] = append(sets[i], set[name])
		}
	}
	return rs.labelNames.Values, sets
}

func (rs *Runs) pack(samples []profile.Sample, frames, labels []int32) []sample {
	packed := make([]sample, len(samples))
	var stack []byte
	for i, s := range samples {
		stack = stack[:0]
		for _, f := range s.Stack {
			stack = binary.AppendUvarint(stack, uint64(frames[f]))
		}
		known := len(rs.stacks.Values)
		packed[i] = sample{int32(s.Event), rs.threads.Number(*s.Thread), s.CPU, labels[s.Labels], frames[s.Frame], rs.stacks.Number(string(stack)), s.Count, s.Period}
		if len(rs.stacks.Values) > known {
			rs.stackFrames += len(s.Stack)
		}
	}
	return packed
}

// merged adds up the samples that differ only in weight, as those of one function's addresses do.
func merged(sets ...[]sample) []sample {
	kept, indexes := []sample{}, map[sample]int{}
	for _, samples := range sets {
		for _, s := range samples {
			key := s
			key.count, key.period = 0, 0
			if i, known := indexes[key]; known {
				kept[i].count, kept[i].period = capped.Add(kept[i].count, s.count), capped.Add(kept[i].period, s.period)
			} else {
				indexes[key], kept = len(kept), append(kept, s)
			}
		}
	}
	return kept
}

// unpack returns the stacks by their numbers, with or without their inlined frames.
func (rs *Runs) unpack(inlined bool) [][]profile.FrameID {
	stacks, all := make([][]profile.FrameID, len(rs.stacks.Values)), make([]profile.FrameID, 0, rs.stackFrames)
	for i, stack := range rs.stacks.Values {
		start := len(all)
		for rest := []byte(stack); len(rest) > 0; {
			f, n := binary.Uvarint(rest)
			if rest = rest[n:]; inlined || !rs.frames.Values[f].Inlined {
				all = append(all, profile.FrameID(f))
			}
		}
		stacks[i] = slices.Clip(all[start:])
	}
	return stacks
}

// hasOverloads reports whether a run has a C++ name with its parameters.
func (rs *Runs) hasOverloads(r *run) bool {
	return slices.ContainsFunc(r.symbols, func(f int32) bool {
		name := demangle.Name(rs.frames.Values[f].Symbol, demangle.Full)
		return strings.Contains(name, "(") && stable.Overload(name) != stable.Symbol(name)
	})
}

func add(sum *report.Weight, w report.Weight) {
	sum.Samples, sum.Period = capped.Add(sum.Samples, w.Samples), capped.Add(sum.Period, w.Period)
}
