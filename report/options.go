package report

import (
	"regexp"
	"slices"
	"time"

	"github.com/perfrep/perfrep/demangle"
	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/symtab"
)

// Options says what a report shows. The zero value gives perf's default report
// of a recording without call chains.
type Options struct {
	// Sort orders the rows: figures descending, keys ascending. Ties go by
	// Columns, so the hottest row is first if the two begin with a figure.
	Sort []Field
	// Columns lists what is shown, from left to right; the fields of Sort and
	// Levels follow where it lacks them. With none of the three, it is
	// Overhead, Comm, DSO and Symbol.
	Columns []Field
	// Levels, unless empty, makes the report a hierarchy: a row for each value
	// of the first level's keys, each followed by its rows of the next level.
	// Keys that no level has make one more.
	Levels [][]Field

	Filter Filter
	// Relative takes shares of the samples that pass Filter, rather than of all.
	Relative bool
	// DropUnresolved leaves samples with no symbol out of the rows and the totals.
	DropUnresolved bool
	// MinPercent leaves out rows with a smaller Overhead, or Children if that is shown.
	MinPercent float64

	// TimeQuantum is the span of each value of [Time]; 0 is 100 ms.
	TimeQuantum time.Duration
	// Nanoseconds shows [Time] with nine decimals rather than six.
	Nanoseconds bool
	// CPUTime begins the text with the recording's wall time, its CPU time and how many threads ran at once.
	CPUTime bool

	// Grouping says which events share a table.
	Grouping Grouping
	// GroupSortIndex is the event of each group, from 0, whose figures order the rows. A smaller group goes by its first.
	GroupSortIndex int

	// Branches says what becomes of branch records. A key of branches implies [profile.EachBranch].
	Branches profile.BranchUse

	// Graph describes the call graph under each row.
	Graph Graph
	// Inline gives inlined functions their place in stacks.
	Inline bool
	// MaxStack is [profile.Options.MaxStack].
	MaxStack int
	// IgnoreCallees, unless nil, moves each sample to the outermost function on
	// its stack whose name, as shown, matches.
	IgnoreCallees *regexp.Regexp
	// Parent picks the functions, by their names as shown, that the key "parent" looks for
	// on each stack. It takes the innermost, or else the outermost. Nil is perf's ^sys_|^do_page_fault.
	Parent          *regexp.Regexp
	OutermostParent bool

	// Unresolved says what becomes of addresses that have no symbol.
	Unresolved Unresolved

	// Names says how much of a symbol is shown. Those that are shown alike share a row.
	Names demangle.Style
	// Verbose shows each DSO by its path and each symbol with its address.
	Verbose bool
	// FullSourcePath shows source files by their paths, not their base names.
	FullSourcePath bool

	// Stable keys and shows rows by names that survive a rebuild: without
	// hashes, clone suffixes, library versions, thread IDs or addresses. It
	// implies [UnresolvedByFile] and overrides Verbose. Filter takes names of
	// both kinds.
	Stable bool
	// AcrossManglings is Stable with symbols cut down to what Rust's legacy and
	// v0 manglings agree on, which merges the instances of a generic function.
	AcrossManglings bool
	// Overloads is Stable with the parameters of C++ functions kept, so that
	// overloads have a row each. It implies [demangle.Full].
	Overloads bool

	// RawTrace shows the fields of tracepoints without their print formats.
	RawTrace bool
	// Symbols, unless nil, names what a profile doesn't: variables in .bss, and
	// the kernel's addresses in the text of tracepoints. The key "ipc_lbr" finds code with it.
	Symbols FileLoader

	// TextOnly leaves [Table.Rows] empty, for a report that will only be written as text.
	// Rows take most of a long report's memory.
	TextOnly bool

	wholeStacks bool // every frame is shown, as in [Stacks]
}

// A Filter hides samples. One is shown if it passes every part that isn't empty.
// With [Children], each caller is judged by its own file and symbol.
//
// In an item of Comms, DSOs or Symbols, * stands for any text and ? for one
// character, unless the item is itself a name in the profile. An item of DSOs
// that matches no file may leave out a version or a hash, as libfoo.so does.
type Filter struct {
	Comms   []string
	DSOs    []string // short names or paths
	Symbols []string // as shown, or as their files spell them
	// SymbolPart is text that the symbol, as shown, must hold.
	SymbolPart string
	PIDs, TIDs []int32
	// Parallelism lists values of the key of that name.
	Parallelism []int
	// Sockets lists the processors' sockets.
	Sockets []int
	// HasParent asks for a function on the stack that [Options.Parent] matches.
	HasParent bool
}

// Grouping says which events share a table.
type Grouping uint8

// The values of Grouping.
const (
	GroupRecorded Grouping = iota // those that were recorded as a group
	GroupNone                     // none
	GroupAll                      // the recorded groups, or with none all events
)

// ProfileOptions returns the least that a profile must tell apart for this
// report. The caller may add where to search and which samples to drop.
func (o Options) ProfileOptions() profile.Options {
	o = o.withImplied()
	needs := profile.Options{
		ByThread:             len(o.Filter.PIDs)+len(o.Filter.TIDs) > 0,
		UnresolvedByFunction: o.Unresolved == UnresolvedByFunction,
		ByLine:               o.Graph.key() != GraphByFunction,
		ByAddress:            o.Graph.key() == GraphByAddress,
		Stacks:               o.usesStacks(),
		Inline:               o.Inline && o.usesStacks() && o.usesSymbols(),
		Branches:             o.Branches,
		MaxStack:             o.MaxStack,
		CPUTime:              o.CPUTime,
	}
	fields := o.neededFields()
	for _, f := range fields {
		info := &fieldInfos[f]
		if info.needs != nil {
			info.needs(&needs)
		}
		if info.label != nil {
			label := info.label(&o)
			label.Name = info.name
			needs.Labels = append(needs.Labels, label)
		}
	}
	switch {
	case o.DropUnresolved: // the totals depend on the symbols of hidden files too
	case o.namesHiddenFrames():
	case slices.ContainsFunc(fields, func(f Field) bool { return f.IsLabel() && f.usesSymbols() }): // in any file
	case !o.usesSymbols():
		needs.Named = func(*dso.File) bool { return false }
	case len(o.Filter.DSOs) > 0:
		needs.Named = newNameSet(o.Filter.DSOs, nil, o.normalizer(DSO)).hasFile
	}
	return needs
}

// neededFields returns the columns, and the keys that the figures and the filter depend on.
func (o Options) neededFields() []Field {
	fields := o.columns()
	if o.usesParallelism() {
		fields = append(fields, Parallelism)
	}
	if len(o.Filter.Sockets) > 0 {
		fields = append(fields, fieldOf(socketKey))
	}
	if o.Filter.HasParent {
		fields = append(fields, fieldOf(parentKey))
	}
	return union(fields)
}

func (o Options) showsChildren() bool { return slices.ContainsFunc(o.columns(), Field.isOfChildren) }

// titlesSelf reports whether Overhead is titled Self. In perf it isn't under
// --fields, which is when no share is among the sort keys.
func (o Options) titlesSelf() bool {
	return o.showsChildren() && (slices.Contains(o.Sort, Children) || slices.Contains(o.Sort, Overhead))
}

func (o Options) showsSource() bool { return slices.ContainsFunc(o.columns(), Field.isOfSource) }

func (o Options) usesStacks() bool { return o.showsChildren() || o.namesHiddenFrames() }

func (o Options) namesHiddenFrames() bool {
	return o.Graph.Style != NoGraph || o.IgnoreCallees != nil || o.wholeStacks || o.usesParent()
}

func (o Options) usesSymbols() bool {
	return slices.ContainsFunc(o.columns(), Field.usesSymbols) || o.Filter.bySymbol() || o.namesHiddenFrames()
}

func (f Filter) bySymbol() bool { return len(f.Symbols) > 0 || f.SymbolPart != "" }

func (o Options) givenFields() []Field { return union(o.Columns, o.Sort, slices.Concat(o.Levels...)) }

func (o Options) columns() []Field {
	if columns := only(o.givenFields(), Field.isValid); len(columns) > 0 {
		return columns
	}
	return []Field{Overhead, Comm, DSO, Symbol}
}

// levels returns the keys of each level of a hierarchy, each key once, or nil
// for a flat report.
func (o Options) levels() [][]Field {
	if len(o.Levels) == 0 {
		return nil
	}
	var levels [][]Field
	for _, level := range append(slices.Clip(o.Levels), o.columns()) {
		above := slices.Concat(levels...)
		keys := only(union(level), func(f Field) bool { return f.IsKey() && !slices.Contains(above, f) })
		if len(keys) > 0 {
			levels = append(levels, keys)
		}
	}
	return levels
}

// A FileLoader reads the files that a profile names. It is called while the recording is
// read, and afterwards. Its methods are those of a [symtab.Loader] and its [dso.Finder].
type FileLoader interface {
	Table(*dso.File) *symtab.Table
	Find(*dso.File) (dso.Found, error)
}
