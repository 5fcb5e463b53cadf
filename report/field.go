package report

import (
	"iter"
	"slices"
)

// A Field is a column of a report: a figure, or a key that tells rows apart.
type Field uint8

// The fields. [Field.IsKey] tells the keys from the figures.
const (
	Overhead Field = iota // the row's share of its event's period
	Samples               // its number of samples
	Period                // the sum of their periods
	// Children is the share of the samples that have the row anywhere on their
	// stack. With it, callers have rows too.
	Children

	Comm         // the thread's name at the time of the sample
	Thread       // the thread's ID and last name, which perf calls pid
	Process      // the process's ID and last name, which perf calls tgid
	DSO          // the mapped file
	Symbol       // the function, or the address where there is none
	CPU          // the processor's number
	SourceLine   // the source file and line, or the address where they are unknown
	SourceFile   // the source file
	Cgroup       // the path of the thread's control group
	SymbolOffset // the function and the instruction's offset in it
	Time         // the start of the [Options.TimeQuantum] that holds the sample, in seconds
	Parallelism  // how many threads were running

	// Latency is Overhead with each period divided by its Parallelism, which
	// makes it a share of wall-clock time. See [Table.Percent].
	Latency
	LatencyChildren // is to Children what Latency is to Overhead

	// More fields follow, which have no constant: see [FieldNamed].
	firstUnnamedField
)

// maxFields is room for all fields, with those that [TraceField] adds.
const maxFields = 250

func (f Field) isValid() bool { return int(f) < len(knownFields()) }

// FieldNamed is the inverse of [Field.String]. It also knows the fields that have
// no constant, such as "symbol_from". Their numbers may change between versions.
func FieldNamed(name string) (Field, bool) {
	i := slices.IndexFunc(knownFields(), func(info fieldInfo) bool { return info.name == name })
	return Field(max(i, 0)), i >= 0
}

// fieldOf is [FieldNamed] for a name that is known to be in the table.
func fieldOf(name string) Field {
	f, _ := FieldNamed(name)
	return f
}

// Fields yields all fields, in order. Later versions may add more.
func Fields() iter.Seq[Field] {
	return func(yield func(Field) bool) {
		for f := range Field(len(knownFields())) {
			if !yield(f) {
				return
			}
		}
	}
}

// String returns the name that perf's --sort and --fields have for f.
func (f Field) String() string {
	if !f.isValid() {
		return "invalid"
	}
	return fieldInfos[f].name
}

// Title returns the heading of f's column.
func (f Field) Title() string {
	if !f.isValid() {
		return ""
	}
	return fieldInfos[f].title
}

// IsKey reports whether f tells rows apart, rather than weighing them.
func (f Field) IsKey() bool { return !f.isValid() || !fieldInfos[f].figure }

// IsLabel reports whether f is a key of something that a sample carries, such as [Cgroup].
func (f Field) IsLabel() bool { return f.isValid() && fieldInfos[f].label != nil }

func (f Field) isFigure() bool     { return !f.IsKey() }
func (f Field) isLatency() bool    { return f == Latency || f == LatencyChildren }
func (f Field) isOfChildren() bool { return f == Children || f == LatencyChildren }
func (f Field) isShare() bool      { return f == Overhead || f == Children || f.isDerived() }

func (f Field) isRatio() bool       { return fieldInfos[f].ratio != nil }
func (f Field) isOfFrame() bool     { return fieldInfos[f].ofFrame }
func (f Field) usesSymbols() bool   { return fieldInfos[f].usesSymbols }
func (f Field) isOfSource() bool    { return fieldInfos[f].showsSource }
func (f Field) showsFunction() bool { return fieldInfos[f].showsFunction }

// union returns the fields of all the lists, each where it first appears.
func union(lists ...[]Field) []Field {
	var all []Field
	for _, f := range slices.Concat(lists...) {
		if !slices.Contains(all, f) {
			all = append(all, f)
		}
	}
	return all
}

// only returns the fields that pass keep, in a new slice.
func only(fields []Field, keep func(Field) bool) []Field {
	return slices.DeleteFunc(slices.Clone(fields), func(f Field) bool { return !keep(f) })
}
