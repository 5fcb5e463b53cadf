package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/number/radix"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// A fieldInfo is all that is known about a field. The options, the exports, the
// saved runs and the gate take what they know of a key from here.
//
// A figure has only the names. A key also has a label, or else a text and a rank.
type fieldInfo struct {
	name      string // perf's, for --sort
	title     string
	perfTitle string // in perf's layout, if that differs
	figure    bool
	// mode, unless 0, limits a share to the samples of one CPU mode.
	mode perfdata.CPUMode

	// label makes a key of something that each sample carries. Its name is the field's.
	label func(*Options) profile.Label
	// derive gives the label its texts once the profile is read, if they follow from a sample's thread or stack.
	derive func(*Options, *profile.Profile) func(*profile.Sample) string

	// ofFrame marks a key that differs between the frames of a stack.
	ofFrame bool
	// ratio is set for a key that is worked out from all of a row's samples. It orders rows as a figure does.
	ratio func(*Row) float64
	// ofTracepoint marks a field of tracepoints, which other events lack.
	ofTracepoint bool
	// needs asks the profile to tell the key's values apart.
	needs       func(*profile.Options)
	usesSymbols bool
	// showsFunction and showsSource say what a row would lack in code without symbols, or without lines.
	showsFunction, showsSource bool
	// set fills in the row's exported field, if the key has one.
	set func(*Row)
	// text returns a row's value, not yet escaped.
	text func(*Row) string
	// rank numbers each frame, or else each origin, in the order of its value. Equal values get the same number.
	rank func(*nameTable, *radix.Sorter) []uint32
	// suffix returns what the key adds to a frame's name in whole stacks.
	suffix func(*profile.Frame) string

	// In perf's layout, a key is its text unless it has a cell. It is cut to a
	// fixed width unless it is a number, and as wide as its cell unless it has a width.
	cell     func(b []byte, row *Row, t *textTable) []byte
	isNumber func(*Row) bool
	width    func(*Row, *textTable) int
	// stableCell takes the cell's place in a stable report.
	stableCell func(*Row) string
}

// always is the isNumber of a key whose values are all numbers.
func always(*Row) bool { return true }

// titleWidth is the width of a key whose cells fill their column, and so never widen it.
func titleWidth(*Row, *textTable) int { return 0 }

// fieldInfos is filled in by init, since its functions refer to it, and then by [TraceField].
// An entry never moves or changes once fieldCount includes it, so readers need no lock.
var (
	fieldInfos [maxFields]fieldInfo
	fieldCount atomic.Int32
)

func knownFields() []fieldInfo { return fieldInfos[:fieldCount.Load()] }

// addField must not be called by two goroutines at once.
func addField(info fieldInfo) Field {
	if info.perfTitle = cmp.Or(info.perfTitle, info.title); info.label != nil {
		info.useLabel()
	}
	fieldInfos[fieldCount.Load()] = info
	return Field(fieldCount.Add(1) - 1)
}

func init() {
	named := [firstUnnamedField]fieldInfo{
		Overhead: {name: "overhead", title: "Overhead", figure: true},
		Samples:  {name: "sample", title: "Samples", figure: true},
		Period:   {name: "period", title: "Period", figure: true},
		Children: {name: "overhead_children", title: "Children", figure: true},

		Latency:         {name: "latency", title: "Latency", figure: true},
		LatencyChildren: {name: "latency_children", title: "Children Latency", perfTitle: "Latency", figure: true},

		Comm: {
			name: "comm", title: "Command",
			set:  func(r *Row) { r.Comm = r.namedOrigin().comm },
			text: func(r *Row) string { return r.Comm },
			rank: rankOrigins(func(a, b *namedOrigin) int { return strings.Compare(a.comm, b.comm) }),
			// perf sizes this column by the names that threads ended with, and cuts earlier ones to fit.
			width: func(_ *Row, t *textTable) int { return t.lastComms },
		},
		Thread: taskKey("pid", "Thread", "    Pid:Command",
			func(o *namedOrigin) *Task { return &o.thread }, func(r *Row) **Task { return &r.Thread }),
		Process: taskKey("tgid", "Process", "   Tgid:Command",
			func(o *namedOrigin) *Task { return &o.process }, func(r *Row) **Task { return &r.Process }),
		DSO: {
			name: "dso", title: "Shared Object", ofFrame: true,
			set:  func(r *Row) { r.DSO = r.names.files[r.namedFrame().file].name },
			text: func(r *Row) string { return r.DSO },
			rank: (*nameTable).rankFiles,
		},
		Symbol: {
			name: "symbol", title: "Symbol", ofFrame: true, usesSymbols: true, showsFunction: true,
			set:  func(r *Row) { r.Symbol = &r.namedFrame().location },
			text: func(r *Row) string { return r.Symbol.String() },
			rank: (*nameTable).rankLocations,
			cell: symbolCell, width: symbolWidth, isNumber: func(r *Row) bool { return r.Symbol.Name == "" },
		},
		CPU: {
			name: "cpu", title: "CPU",
			needs: func(o *profile.Options) { o.ByCPU = true },
			set:   func(r *Row) { r.CPU = r.namedOrigin().cpu },
			text:  func(r *Row) string { return strconv.Itoa(int(r.CPU)) },
			rank:  rankOrigins(func(a, b *namedOrigin) int { return cmp.Compare(a.cpu, b.cpu) }),
			cell:  cpuCell, width: titleWidth, isNumber: always,
			stableCell: func(r *Row) string { return fmt.Sprintf("%03d", r.CPU) },
		},
		SourceLine: sourceKey("srcline", "Source:Line", func(s *Source) string { return s.Line },
			func(o *profile.Options) { o.ByLine, o.ByAddress = true, true }), // for code without lines
		SourceFile: sourceKey("srcfile", "Source File", func(s *Source) string { return s.File },
			func(o *profile.Options) { o.ByLine = true }),
		Cgroup: {
			name: "cgroup", title: "Cgroup",
			label: func(*Options) profile.Label {
				return profile.Label{Value: func(s *perfdata.Sample) uint64 { return s.Cgroup }, Text: cgroupPath}
			},
		},
		Time: {
			name: "time", title: "Time", label: timeLabel,
			text: timeText, width: timeWidth, isNumber: always,
		},
		Parallelism: {
			name: "parallelism", title: "Parallelism", label: func(*Options) profile.Label { return profile.ParallelismLabel() },
			cell: parallelismCell, width: titleWidth, isNumber: always,
		},
		SymbolOffset: {
			name: "symoff", title: "Symbol Offset", ofFrame: true, usesSymbols: true, showsFunction: true,
			needs: func(o *profile.Options) { o.ByAddress = true },
			text: func(r *Row) string {
				loc := &r.namedFrame().location
				return string(appendInlined(appendOffset([]byte(loc.String()), &r.names.profile.Frames[r.frame]), loc))
			},
			rank:   (*nameTable).rankOffsets,
			suffix: offsetSuffix,
			cell:   offsetCell, isNumber: always,
		},
	}
	for _, info := range slices.Concat(named[:], modeShares(), sampleKeys(), sizeKeys(), branchKeys(), historyKeys(), memoryKeys(), traceKeys()) {
		addField(info)
	}
}

// useLabel works out the rest of a key that has a label.
func (info *fieldInfo) useLabel() {
	if info.text == nil {
		label := info.label(&Options{})
		isNumber := label.Text == nil && label.Code == nil
		info.text = func(r *Row) string {
			value := r.names.label(r.namedOrigin(), info.name)
			if isNumber {
				return strconv.FormatUint(value.Number, 10)
			}
			return value.Text
		}
	}
	if info.rank != nil {
		return
	}
	info.rank = func(nt *nameTable, _ *radix.Sorter) []uint32 {
		return rank(nt.origins, func(a, b *namedOrigin) int { return compareLabels(nt.label(a, info.name), nt.label(b, info.name)) })
	}
}

func taskKey(name, title, perfTitle string, ofOrigin func(*namedOrigin) *Task, ofRow func(*Row) **Task) fieldInfo {
	return fieldInfo{
		name: name, title: title, perfTitle: perfTitle,
		needs:      func(o *profile.Options) { o.ByThread = true },
		set:        func(r *Row) { *ofRow(r) = ofOrigin(r.namedOrigin()) },
		text:       func(r *Row) string { return fmt.Sprintf("%d:%s", (*ofRow(r)).ID, (*ofRow(r)).Name) },
		rank:       rankOrigins(func(a, b *namedOrigin) int { return compareTasks(ofOrigin(a), ofOrigin(b)) }),
		cell:       func(b []byte, r *Row, _ *textTable) []byte { return appendTask(b, *ofRow(r)) },
		stableCell: func(r *Row) string { return (*ofRow(r)).Name },
	}
}

func sourceKey(name, title string, part func(*Source) string, needs func(*profile.Options)) fieldInfo {
	return fieldInfo{
		name: name, title: title, ofFrame: true, usesSymbols: true, showsSource: true, needs: needs,
		set:  func(r *Row) { r.Source = &r.names.sources[r.frame] },
		text: func(r *Row) string { return part(r.Source) },
		rank: func(nt *nameTable, s *radix.Sorter) []uint32 { return rankTexts(s, nt.sources, part) },
	}
}

// cgroupPath has perf's words for a sample without a cgroup, and for one that no record names.
func cgroupPath(id uint64, timeline *dso.Timeline) string {
	path, known := timeline.Cgroup(id)
	switch {
	case id == 0:
		return "N/A"
	case !known:
		return "unknown"
	}
	return path
}
