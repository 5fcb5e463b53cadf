package profile

import (
	"errors"
	"slices"
	"time"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/perfdata"
)

// A Label tells samples apart by something that they carry, such as their cgroup.
// Each distinct value costs about as much memory as a thread does.
type Label struct {
	Name string
	// Value is called for each sample, on several goroutines, so it must be quick and pure.
	Value func(*perfdata.Sample) uint64
	// Text, unless nil, names a value once the recording has been read. Values
	// with the same name then count as one.
	Text func(value uint64, timeline *dso.Timeline) string
	// Code, unless nil, makes each value an address in the sample's thread. It takes
	// the place of Text, and is given what lies there, with its Address and, under
	// [Options.ByLine], its line.
	Code func(*Frame) LabelValue
	// OfBranch promises that Value reads only Branches and BranchFlags, which makes [EachBranch] quicker.
	OfBranch bool
	// Start, unless nil, is called for each recording before Value is. It may refuse the recording.
	Start func(*perfdata.Header) error

	kind labelKind
}

// labelKind tells the labels of this package from custom ones, which may read any field of a sample.
type labelKind uint8

const (
	customLabel labelKind = iota
	timeLabel
	parallelismLabel
	mappingSizeLabel
	cgroupNamespaceLabel
)

// TimeLabel returns the label "time": a sample's time in nanoseconds, rounded down to a
// multiple of quantum. A recording without times is refused.
func TimeLabel(quantum time.Duration) Label {
	span := uint64(max(quantum, 1))
	return Label{Name: "time", kind: timeLabel, Value: func(s *perfdata.Sample) uint64 { return s.Time - s.Time%span }}
}

// ParallelismLabel returns the label "parallelism": how many of the recorded threads were
// running at a sample's time. Only [Read] and a [Stream] can work that out, so Value gives 0, for unknown.
// A recording without switch records is refused.
func ParallelismLabel() Label {
	return Label{Name: "parallelism", kind: parallelismLabel, Value: func(*perfdata.Sample) uint64 { return 0 }}
}

// needsWholeSample reports whether the label may read what only [perfdata.Cursor.Expand] decodes.
func (l Label) needsWholeSample() bool { return l.kind == customLabel }

// check says why a recording can't give the label, if that is so.
func (l Label) check(events []*perfdata.Event) error {
	hasTime := func(e *perfdata.Event) bool { return e.SampleFields&perfdata.SampleTime != 0 }
	switch {
	case l.kind == timeLabel && !slices.ContainsFunc(events, hasTime):
		return errors.New("the samples don't say their time: record with perf record --timestamp")
	case l.kind == parallelismLabel && !hasSwitches(events):
		return errors.New("latency and parallelism need timed switch records, and the recording has none: record with perf record --switch-events --timestamp")
	}
	return nil
}

// prepareLabels sets up what the labels need, or says why the recording can't give it.
func (pl *pipeline) prepareLabels() error {
	for _, label := range pl.opts.Labels {
		if err := label.check(pl.scanner.reader.Header().Events); err != nil {
			return err
		}
		if label.kind == parallelismLabel {
			pl.countThreads()
		}
	}
	return nil
}

func startLabels(labels []Label, h *perfdata.Header) error {
	for _, label := range labels {
		if label.Start == nil {
			continue
		}
		if err := label.Start(h); err != nil {
			return err
		}
	}
	return nil
}

// A LabelValue is what a [Label] gave a sample: a text if it has a Text, what its Code returned, or else a number.
type LabelValue struct {
	Number uint64
	Text   string
}

// A labelTrie numbers the sets of label values that a worker meets. A set is a
// path from the root, which is node 0, with a node for each label.
type labelTrie struct {
	nodes   []labelNode
	numbers map[labelNode]int32
	recent  []int32 // the path of the last sample, which the next mostly shares
}

type labelNode struct {
	parent int32
	region region // under Code, where value is an offset
	value  uint64
}

func newLabelTrie(labels int) labelTrie {
	return labelTrie{nodes: []labelNode{{parent: -1}}, numbers: map[labelNode]int32{}, recent: make([]int32, labels)}
}

// labelOf returns a sample's value of a label, not yet named.
func (r *resolver) labelOf(label *Label, s *perfdata.Sample, task *task, running parallelism) (node labelNode) {
	switch label.kind {
	case parallelismLabel:
		node.value = running.at(s.Time)
	case mappingSizeLabel:
		node.value = r.mappingSize(task, s)
	case cgroupNamespaceLabel:
		node.value = task.view.CgroupNamespace
	default:
		node.value = label.Value(s)
	}
	if address := perfdata.Address(node.value); label.Code != nil {
		mapping := r.mappingOf(task, r.modeWithin(s, task, address), address)
		node.region, node.value = mapping.region, uint64(mapping.offsetOf(address))
	}
	return node
}

// labelsOf returns the number of a sample's set.
func (agg *aggregator) labelsOf(s *perfdata.Sample, task *task, running parallelism) (set int32) {
	t := &agg.labels
	for i := range agg.opts.Labels {
		node := agg.labelOf(&agg.opts.Labels[i], s, task, running)
		node.parent = set
		if t.nodes[t.recent[i]] != node {
			number, known := t.numbers[node]
			if !known {
				number = int32(len(t.nodes))
				t.numbers[node], t.nodes = number, append(t.nodes, node)
			}
			t.recent[i] = number
		}
		set = t.recent[i]
	}
	return set
}

// A labelNamer turns a worker's sets into values.
type labelNamer struct {
	*pipeline
	named map[labelAt]*namedCode
}

// A namedCode is the value of an address, and the places in label sets that have it.
type namedCode struct {
	frame Frame
	value LabelValue
	uses  []*LabelValue
}

type labelAt struct {
	label int
	place
}

func (n labelNamer) values(t *labelTrie, set int32) []LabelValue {
	labels := n.opts.Labels
	values := make([]LabelValue, len(labels))
	for i := len(labels) - 1; i >= 0; i, set = i-1, t.nodes[set].parent {
		switch node := t.nodes[set]; {
		case labels[i].Code != nil:
			code := n.code(labelAt{i, place{dso.Offset(node.value), node.region}})
			values[i], code.uses = code.value, append(code.uses, &values[i])
		case labels[i].Text != nil:
			values[i].Text = labels[i].Text(node.value, n.timeline)
		default:
			values[i].Number = node.value
		}
	}
	return values
}

func (n labelNamer) code(at labelAt) *namedCode {
	code := n.named[at]
	if code == nil {
		frame := frameAt(at.place, n.files.byID, n.opts)
		code = &namedCode{frame: *frame, value: n.opts.Labels[at.label].Code(frame)}
		n.named[at] = code
	}
	return code
}

// frameAt returns what lies at a place, with its Address.
func frameAt(at place, files []*sampledFile, opts *Options) *Frame {
	frames := make([]Frame, 1)
	nameRun(frames, []place{at}, files, opts)
	frames[0].Address = at.offset
	return &frames[0]
}

// dropStaleNames takes back the names that were read from files that changed.
func (n labelNamer) dropStaleNames(changed map[*dso.File]bool) {
	for at, code := range n.named {
		if changed[code.frame.File] {
			value := n.opts.Labels[at.label].Code(new(code.frame.withoutNames()))
			for _, use := range code.uses {
				*use = value
			}
		}
	}
}
