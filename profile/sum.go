package profile

import (
	"fmt"
	"maps"
	"slices"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/number/capped"
	"github.com/perfrep/perfrep/internal/number/intern"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/unwind"
)

// A Sum adds up profiles that were read with the same [Options]. It keeps each
// distinct file, frame, thread and stack once, and nothing else of a profile.
// To load symbols once as well, read them with one [Cache]. The zero value is
// an empty Sum, ready for use.
type Sum struct {
	total   Profile
	headers headerSum
	comms   map[string]bool
	files   map[dso.File]*dso.File
	frames  map[Frame]FrameID
	threads threadSet
	labels  intern.Table[string] // by the values in Go syntax

	origins intern.Table[origin] // by contextID
	stacks  stackTable
}

// An origin is all that tells a Sum's samples apart but their frames.
type origin struct {
	event  int
	thread *Thread
	cpu    int32
	labels int32
}

// prepare makes the tables of a zero Sum.
func (s *Sum) prepare() {
	if s.files != nil {
		return
	}
	stats := Stats{Records: map[perfdata.RecordType]uint64{}, LostSamples: map[int]uint64{}, Unwinds: map[unwind.End]uint64{}}
	*s = Sum{
		total: Profile{Unnamed: map[*dso.File]error{}, Stats: stats}, headers: newHeaderSum(),
		comms: map[string]bool{}, files: map[dso.File]*dso.File{}, frames: map[Frame]FrameID{}, threads: threadSet{},
		stacks: newStackTable(),
	}
}

// Add adds p, which it leaves unchanged. Events are matched by name.
func (s *Sum) Add(p *Profile) {
	s.prepare()
	events := s.headers.add(p.Header)
	fileOf := s.addFiles(p)
	s.addSamples(p.Samples, events, s.addFrames(p.Frames, fileOf), s.addLabels(p))
	for _, b := range p.Branches {
		b.Event, b.Thread, b.FromFile, b.ToFile = events[b.Event], s.threads.intern(*b.Thread), fileOf(b.FromFile), fileOf(b.ToFile)
		s.total.Branches = append(s.total.Branches, b)
	}
	for _, b := range p.Blocks {
		b.Event, b.Thread, b.File = events[b.Event], s.threads.intern(*b.Thread), fileOf(b.File)
		s.total.Blocks = append(s.total.Blocks, b)
	}
	s.total.Stats.add(&p.Stats, events)
	s.total.Damage = append(s.total.Damage, p.Damage...)
	s.total.Outliers = append(s.total.Outliers, p.Outliers...)
	for _, comm := range p.Comms {
		s.comms[comm] = true
	}
}

// Profile returns the total, after which s must not be used. Its header has all
// the events, in order of first appearance, and the facts that all profiles
// agree on. Build IDs are not in the header, but in the files.
func (s *Sum) Profile() *Profile {
	s.prepare()
	p := s.total
	p.Header, p.Comms = s.headers.header(), slices.Sorted(maps.Keys(s.comms))
	p.Samples = make([]Sample, 0, s.stacks.used)
	for _, block := range s.stacks.cells {
		for _, c := range block {
			o := s.origins.Values[c.context]
			p.Samples = append(p.Samples, Sample{
				Event: o.event, Thread: o.thread, CPU: o.cpu, Labels: o.labels, Frame: c.frame, Stack: c.stack, Count: c.count, Period: c.period,
			})
		}
	}
	p.fitPeriods(p.eventTotals())
	return &p
}

// FilesOf returns a function that gives the total's file for one of p's. Call it after adding p.
func (s *Sum) FilesOf(p *Profile) func(*dso.File) *dso.File { return s.addFiles(p) }

// addFiles returns a function that gives the total's file for one of p's.
func (s *Sum) addFiles(p *Profile) func(*dso.File) *dso.File {
	listed, known := listedIDs(p.Header), map[*dso.File]*dso.File{nil: nil}
	fileOf := func(f *dso.File) *dso.File {
		if _, ok := known[f]; !ok {
			known[f] = s.internFile(f, listed[f.Path])
		}
		return known[f]
	}
	for _, f := range p.Files {
		fileOf(f)
	}
	for _, damage := range p.PassedOver {
		if !slices.ContainsFunc(s.total.PassedOver, func(known error) bool { return known.Error() == damage.Error() }) {
			s.total.PassedOver = append(s.total.PassedOver, damage)
		}
	}
	for f, why := range p.Unnamed {
		// Of several reasons, any will do that doesn't depend on the order.
		if other := s.total.Unnamed[fileOf(f)]; other == nil || why.Error() < other.Error() {
			s.total.Unnamed[fileOf(f)] = why
		}
	}
	return fileOf
}

// listedIDs returns the header's build IDs by path. A path that has several has none.
func listedIDs(h *perfdata.Header) map[string]perfdata.BuildID {
	ids := make(map[string]perfdata.BuildID, len(h.BuildIDs))
	for _, entry := range h.BuildIDs {
		if other, ok := ids[entry.Path]; ok && other != entry.BuildID {
			entry.BuildID = ""
		}
		ids[entry.Path] = entry.BuildID
	}
	return ids
}

func (s *Sum) internFile(f *dso.File, listed perfdata.BuildID) *dso.File {
	// This leaves out how one recording happened to map the file.
	key := dso.File{
		Kind: f.Kind, Path: f.Path, Name: f.Name, BuildID: f.BuildID,
		Base: f.Base, Size: f.Size, Anchor: f.Anchor, AnchorAddress: f.AnchorAddress, PID: f.PID,
	}
	if key.BuildID == "" {
		key.BuildID = listed
	}
	if s.files[key] == nil {
		s.files[key] = new(key)
		s.total.Files = append(s.total.Files, s.files[key])
	}
	return s.files[key]
}

// addFrames returns the total's ID for each frame.
func (s *Sum) addFrames(frames []Frame, fileOf func(*dso.File) *dso.File) []FrameID {
	ids := make([]FrameID, len(frames))
	for i, frame := range frames {
		frame.File = fileOf(frame.File)
		id, known := s.frames[frame]
		if !known {
			id = FrameID(len(s.total.Frames))
			s.frames[frame], s.total.Frames = id, append(s.total.Frames, frame)
		}
		ids[i] = id
	}
	return ids
}

// addLabels returns the total's number for each label set.
func (s *Sum) addLabels(p *Profile) []int32 {
	numbers := make([]int32, max(len(p.LabelSets), 1))
	s.total.Labels = p.Labels
	for i, set := range p.LabelSets {
		if numbers[i] = s.labels.Number(fmt.Sprintf("%#v", set)); int(numbers[i]) == len(s.total.LabelSets) {
			s.total.LabelSets = append(s.total.LabelSets, set)
		}
	}
	return numbers
}

func (s *Sum) addSamples(samples []Sample, events []int, frames []FrameID, labels []int32) {
	contexts := map[origin]contextID{}
	var stack []FrameID
	for i := range samples {
		sample := &samples[i]
		from := origin{sample.Event, sample.Thread, sample.CPU, sample.Labels}
		context, known := contexts[from]
		if !known {
			context = contextID(s.origins.Number(origin{events[from.event], s.threads.intern(*from.thread), from.cpu, labels[from.labels]}))
			contexts[from] = context
		}
		stack = stack[:0]
		for _, frame := range sample.Stack {
			stack = append(stack, frames[frame])
		}
		s.stacks.add(context, frames[sample.Frame], stack, sample.Count, sample.Period)
	}
	s.stacks.flush()
}

// add adds other's counts, whose events have the given indexes in the sum.
func (s *Stats) add(other *Stats, events []int) {
	s.Lost = capped.Add(s.Lost, other.Lost)
	s.Duration, s.Throttled = durationOf(uint64(s.Duration)+uint64(other.Duration)), durationOf(uint64(s.Throttled)+uint64(other.Throttled))
	s.CPUTime, s.MostRunning = durationOf(uint64(s.CPUTime)+uint64(other.CPUTime)), max(s.MostRunning, other.MostRunning)
	for event, lost := range other.LostSamples {
		to := -1
		if event >= 0 && event < len(events) {
			to = events[event]
		}
		s.LostSamples[to] = capped.Add(s.LostSamples[to], lost)
	}
	s.Chains.add(&other.Chains)
	for kind, count := range other.Records {
		s.Records[kind] += count
	}
	for end, count := range other.Unwinds {
		s.Unwinds[end] += count
	}
}
