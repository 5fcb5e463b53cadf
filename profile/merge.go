package profile

import (
	"cmp"

	"github.com/perfrep/perfrep/internal/sys/mmap"
)

// A merger fills in a profile's frames and samples from what the workers counted.
type merger struct {
	*Profile
	*pipeline
	threads   threadSet
	lastComms map[string]string
	namer     labelNamer
}

func merge(pl *pipeline, aggregators []*aggregator) (*Profile, error) {
	p := pl.profile()
	p.Stats.CPUTime, p.Stats.MostRunning = pl.cpuTime()
	m := &merger{Profile: p, pipeline: pl, threads: threadSet{}, lastComms: longestLastComms(aggregators)}
	m.namer = labelNamer{pl, map[labelAt]*namedCode{}}
	var cells int
	for _, agg := range aggregators {
		cells += len(agg.tally.cells) + agg.stacks.used
	}
	p.Samples = mmap.InHugePages(make([]Sample, 0, cells))
	for _, label := range pl.opts.Labels {
		p.Labels = append(p.Labels, label.Name)
	}
	p.Stats.Chains = chainStats(aggregators, p.Header)
	if err := mmap.Guard(func() error { return m.addAll(aggregators) }); err != nil {
		return nil, err
	}
	if err := pl.opts.Branches.explainEmpty(aggregators, p); err != nil {
		return nil, err
	}
	pl.files.explainUnnamed(p)
	m.namer.dropStaleNames(pl.files.dropStaleNames(p))
	counts, periods := p.eventTotals()
	p.fitPeriods(counts, periods)
	return p, m.findOutliers(counts, periods)
}

func (m *merger) addAll(aggregators []*aggregator) (err error) {
	if m.opts.countsAddresses() {
		return nameAddresses(m.Profile, m.addAddresses(aggregators), m.files.byID, m.opts)
	}
	if !m.opts.Stacks { // or else all frames are there already
		m.frames.reserve(len(aggregators[0].tally.cells))
	}
	for _, agg := range aggregators {
		m.addSamples(agg)
	}
	m.Frames, err = m.frames.name(m.files.byID, m.opts)
	return err
}

// addSamples adds a sample for each of an aggregator's sums, and frees its tally.
func (m *merger) addSamples(agg *aggregator) {
	blank := m.addContexts(agg)
	for _, c := range agg.tally.cells[1:] {
		sample := blank.at(c.scope.context())
		sample.Frame = m.frames.intern(frameKey{place: c.place()})
		sample.Count, sample.Period = c.count, c.period
		m.Samples = append(m.Samples, sample)
	}
	agg.tally = tally{}
	for _, block := range agg.stacks.cells {
		for i := range block {
			c := &block[i]
			sample := blank.at(c.context)
			sample.Frame, sample.Stack, sample.Count, sample.Period = c.frame, c.stack, c.count, c.period
			m.Samples = append(m.Samples, sample)
		}
	}
}

// blankSamples gives a sample without frames or weight for each of an aggregator's contexts.
type blankSamples struct {
	contexts  []context
	threads   []*Thread       // by threadID
	labelSets map[int32]int32 // the profile's index for each of the aggregator's
}

func (b *blankSamples) at(id contextID) Sample {
	c := &b.contexts[id]
	return Sample{Event: int(c.event), Thread: b.threads[c.thread], CPU: c.cpu, Labels: b.labelSets[c.labels]}
}

// addContexts adds an aggregator's threads, labels and branch counts.
func (m *merger) addContexts(agg *aggregator) *blankSamples {
	b := &blankSamples{contexts: agg.contexts.Values, threads: make([]*Thread, len(agg.threads.Values)), labelSets: map[int32]int32{0: 0}}
	for i := 1; i < len(b.threads); i++ {
		b.threads[i] = m.threadOf(agg.threads.Values[i])
	}
	for _, c := range b.contexts {
		if _, known := b.labelSets[c.labels]; !known {
			b.labelSets[c.labels] = int32(len(m.LabelSets))
			m.LabelSets = append(m.LabelSets, m.namer.values(&agg.labels, c.labels))
		}
	}
	m.addBranchCounts(&agg.branchCounts, b)
	return b
}

func (m *merger) threadOf(t sampledThread) *Thread {
	thread := Thread{Comm: t.comm}
	if t.byID {
		thread.Comm, thread.LastComm = m.timeline.Names(t.id)
	}
	if m.opts.ByThread {
		thread.PID, thread.TID = t.pid, t.id.TID
		_, thread.ProcessComm = m.timeline.Names(t.process)
	} else {
		thread.LastComm = m.lastComms[thread.Comm]
	}
	return m.threads.intern(thread)
}

// A threadSet makes equal threads share one pointer.
type threadSet map[Thread]*Thread

func (set threadSet) intern(thread Thread) *Thread {
	if set[thread] == nil {
		set[thread] = &thread
	}
	return set[thread]
}

// longestLastComms returns, for each sampled name, the longest that one of its threads ended with.
func longestLastComms(aggregators []*aggregator) map[string]string {
	longest := map[string]string{}
	for _, agg := range aggregators {
		for id := range agg.sampled {
			comm, last := agg.timeline.Names(id)
			if other := longest[comm]; cmp.Or(cmp.Compare(len(last), len(other)), cmp.Compare(last, other)) > 0 {
				longest[comm] = last
			}
		}
	}
	return longest
}
