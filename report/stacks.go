package report

import (
	"cmp"
	"slices"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/number/intern"
	"github.com/perfrep/perfrep/internal/number/radix"
	"github.com/perfrep/perfrep/profile"
)

// Stacks is what a report shows, before it is summed into rows: the material of
// flame graphs and of other tools' formats. Its content and order depend only
// on the recording and the options.
type Stacks struct {
	Events  []Event  // those that have samples
	Origins []Origin // sorted
	// Labels has, for each origin, its value of those columns that are something
	// its samples carry, such as [Cgroup].
	Labels [][]Label
	Frames []Frame // sorted by name; no two would be shown alike
	// Samples is sorted by event, origin and frames, and no two agree in all three.
	Samples []Stack
	// Unnamed is as in [Report].
	Unnamed []UnnamedFile
}

// An Event is something that was sampled.
type Event struct {
	Name  string
	Total Weight // what shares are taken of, as in [Table.Totals]
}

// An Origin is where samples were taken. Its IDs are set where threads are told apart.
type Origin struct {
	Comm     string
	PID, TID int32
}

// A Frame is a function, or an address that has no name.
type Frame struct {
	Location
	DSO string

	// File, Symbol and Address are as in [profile.Frame]: the first of those that are shown alike.
	File    *dso.File
	Symbol  string
	Address dso.Offset

	// Source, Line and StartLine are set if the profile has them.
	Source          string
	Line, StartLine int

	start dso.Offset // orders functions of the same name
	id    profile.FrameID
}

// A Stack is a sum of samples.
type Stack struct {
	Event, Origin int32
	// Frames indexes [Stacks.Frames], outermost first. The last one that isn't
	// inlined is the function that was sampled. Equal stacks share their memory.
	Frames []int32
	Weight
}

// StackProfileOptions is like [Options.ProfileOptions], for [BuildStacks]. The
// profile serves [Build] too.
func (o Options) StackProfileOptions() profile.Options {
	o.wholeStacks = true
	return o.ProfileOptions()
}

// BuildStacks returns the samples that pass the filters. With [Children] among
// the columns, one passes a filter on files or symbols if any of its frames does.
// If [Latency] or [LatencyChildren] is the first figure of the order, each period is divided by its [Parallelism].
func BuildStacks(p *profile.Profile, opts Options) (*Stacks, error) {
	nt, origins, err := nameWholeStacks(p, opts, func(s *profile.Sample) origin { return origin{sampled: s.Thread, labels: s.Labels} })
	if err != nil {
		return nil, err
	}
	p = nt.profile
	b := &stackBuilder{trimmer: nt.newTrimmer(), columns: opts.columns(), byLatency: opts.leadsWithLatency()}
	b.addOrigins()
	b.Samples = make([]Stack, 0, len(p.Samples))
	b.Frames, b.frameOf = distinct(radix.Indexes(len(p.Frames)), b.describeFrame, orderFrames)

	totals := make([]Weight, len(p.Header.Events))
	latencies := make([]latencySum, len(totals))
	sampled := make([]bool, len(totals))
	for i := range p.Samples {
		s := &p.Samples[i]
		if nt.drops(s.Frame) {
			continue
		}
		origin := origins[i]
		if shown := nt.origins[origin].shown && b.add(s, origin); shown || !opts.Relative {
			totals[s.Event].add(Weight{Samples: s.Count, Period: s.Period})
			if b.byLatency {
				latencies[s.Event].add(s.Period, nt.parallelism(&nt.origins[origin]))
			}
		}
		sampled[s.Event] = true
	}
	eventOf := make([]int32, len(totals))
	for i, event := range p.Header.Events {
		if b.byLatency {
			totals[i].Period = latencies[i].whole
		}
		if sampled[i] {
			eventOf[i], b.Events = int32(len(b.Events)), append(b.Events, Event{event.Name, totals[i]})
		}
	}
	if len(b.Events) == 0 {
		return nil, ErrNoSamples
	}
	b.sum(eventOf)
	b.Unnamed = b.unnamedFiles()
	return new(b.Stacks), nil
}

// A Label is the value of a key that samples carry, such as [Cgroup].
type Label struct {
	Key   Field
	Value string
}

type stackBuilder struct {
	Stacks
	trimmer
	columns           []Field
	originOf, frameOf []int32
	distinct          intern.Slices
	scratch           []int32
	stackIDs          []int32 // by sample: its number in distinct

	byLatency bool
	threads   []uint64 // by sample, if byLatency: its parallelism
}

// A labelledOrigin is an origin with its part of [Stacks.Labels].
type labelledOrigin struct {
	Origin
	labels []Label
}

func (b *stackBuilder) addOrigins() {
	keys := only(b.columns, Field.IsLabel)
	var all []labelledOrigin
	all, b.originOf = distinct(radix.Indexes(len(b.origins)), func(i int32) labelledOrigin {
		o := &b.origins[i]
		described := labelledOrigin{Origin: Origin{o.comm, o.process.ID, o.thread.ID}}
		for _, key := range keys {
			described.labels = append(described.labels, Label{key, fieldInfos[key].text(&Row{names: b.nameTable, origin: i})})
		}
		return described
	}, orderOrigins)
	for _, o := range all {
		b.Origins, b.Labels = append(b.Origins, o.Origin), append(b.Labels, o.labels)
	}
}

// orderOrigins, like orderFrames, also says whether the two are shown alike.
func orderOrigins(a, b *labelledOrigin) (order int, alike bool) {
	order = cmp.Or(cmp.Compare(a.Comm, b.Comm), cmp.Compare(a.PID, b.PID), cmp.Compare(a.TID, b.TID),
		slices.CompareFunc(a.labels, b.labels, func(a, b Label) int { return cmp.Compare(a.Value, b.Value) }))
	return order, order == 0
}

func (b *stackBuilder) describeFrame(id int32) Frame {
	f, named := &b.profile.Frames[id], &b.frames[id]
	location := withSuffixes(named.location, f, b.columns)
	return Frame{location, b.files[named.file].name, f.File, f.Symbol, f.Address, f.Source, f.Line, f.StartLine, f.Offset, profile.FrameID(id)}
}

func orderFrames(a, b *Frame) (order int, alike bool) {
	if order = compareLocations(&a.Location, &b.Location); order != 0 {
		return order, false
	}
	if order = cmp.Or(cmp.Compare(a.DSO, b.DSO), cmp.Compare(a.Source, b.Source), cmp.Compare(a.Line, b.Line), cmp.Compare(a.StartLine, b.StartLine)); order != 0 {
		return order, false
	}
	fileA, fileB := cmp.Or(a.File, &dso.File{}), cmp.Or(b.File, &dso.File{})
	return cmp.Or(cmp.Compare(fileA.Path, fileB.Path), cmp.Compare(fileA.BuildID, fileB.BuildID),
		cmp.Compare(a.Symbol, b.Symbol), cmp.Compare(a.start, b.start)), true
}

// distinct describes the items, and returns the first of each run of
// descriptions that are alike, in order, and for each item the index of its own.
func distinct[I, D any](items []I, describe func(I) D, compare func(a, b *D) (int, bool)) (kept []D, indexOf []int32) {
	all, order := make([]D, len(items)), radix.Indexes(len(items))
	for i, item := range items {
		all[i] = describe(item)
	}
	slices.SortFunc(order, func(i, j int32) int {
		c, _ := compare(&all[i], &all[j])
		return c
	})
	indexOf = make([]int32, len(items))
	for n, i := range order {
		if _, alike := compare(&all[order[max(n-1, 0)]], &all[i]); n == 0 || !alike {
			kept = append(kept, all[i])
		}
		indexOf[i] = int32(len(kept) - 1)
	}
	return kept, indexOf
}

// add adds a sample if its frames pass the filters, and reports whether they do.
func (b *stackBuilder) add(s *profile.Sample, origin int32) bool {
	own, stack := b.stackOf(s)
	isShown := func(id profile.FrameID) bool { return b.frames[id].shown }
	if !isShown(own) && (!slices.ContainsFunc(b.columns, Field.isOfChildren) || !slices.ContainsFunc(stack, isShown)) {
		return false
	}
	frames := b.scratch[:0]
	for _, id := range slices.Backward(stack) {
		frames = append(frames, b.frameOf[id])
	}
	// A chain may be empty, or start where the CPU had got to after the sampled instruction.
	first := slices.IndexFunc(stack, func(id profile.FrameID) bool { return id == own || !b.frames[id].location.Inlined })
	if first < 0 || b.frames[stack[first]].location != b.frames[own].location || b.frames[stack[first]].file != b.frames[own].file {
		frames = append(frames, b.frameOf[own])
	}
	b.scratch, b.stackIDs = frames, append(b.stackIDs, b.distinct.Number(frames))
	b.Samples = append(b.Samples, Stack{Event: int32(s.Event), Origin: b.originOf[origin], Weight: Weight{Samples: s.Count, Period: s.Period}})
	if b.byLatency {
		b.threads = append(b.threads, b.parallelism(&b.origins[origin]))
	}
	return true
}

// sum gives the samples their frames, sorts them and adds up the equal ones.
func (b *stackBuilder) sum(eventOf []int32) {
	var sorter radix.Sorter
	ranks, order := b.distinct.Ranks(), radix.Indexes(len(b.Samples))
	sorter.Sort(order, func(i int32) uint64 { return uint64(ranks[b.stackIDs[i]]) })
	sorter.Sort(order, func(i int32) uint64 { return uint64(b.Samples[i].Event)<<32 | uint64(b.Samples[i].Origin) })
	sums, lastID := make([]Stack, 0, len(order)), int32(-1)
	latencies := make([]latencySum, len(eventOf))
	for _, i := range order {
		s, id := b.Samples[i], b.stackIDs[i]
		if b.byLatency { // each stack hands its fraction on to the next, so that none is lost
			sum := &latencies[s.Event]
			sum.add(s.Period, b.threads[i])
			s.Period, sum.whole = sum.whole, 0
		}
		s.Event, s.Frames = eventOf[s.Event], b.distinct.Values[id]
		if last := len(sums) - 1; id == lastID && sums[last].Event == s.Event && sums[last].Origin == s.Origin {
			sums[last].add(s.Weight)
		} else {
			sums, lastID = append(sums, s), id
		}
	}
	b.Samples = sums
}
