package report

import (
	"strings"

	"github.com/perfrep/perfrep/demangle"
	"github.com/perfrep/perfrep/internal/sys/parallel"
	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/internal/text/stable"
)

// withImplied returns o with what [Options.Stable] implies.
func (o Options) withImplied() Options {
	if o.Stable = o.Stable || o.AcrossManglings || o.Overloads; o.Stable {
		o.Unresolved, o.Verbose = UnresolvedByFile, false
	}
	if o.Overloads {
		o.Names = demangle.Full
	}
	return o
}

// normalizer returns what makes a key's names stable, or nil if they stay as recorded.
func (o *Options) normalizer(key Field) func(string) string {
	switch {
	case !o.Stable:
		return nil
	case key == Comm:
		return stable.Comm
	case key == DSO:
		return stable.File
	case o.AcrossManglings:
		return stable.ShortSymbol
	case o.Overloads:
		return stable.Overload
	}
	return stable.Symbol
}

// stabilize replaces the recorded names, which the filters must have seen first.
func (nt *nameTable) stabilize() {
	for _, t := range nt.threads {
		t.comm = stable.Comm(t.comm)
		t.thread, t.process = Task{Name: stable.Comm(t.thread.Name)}, Task{Name: stable.Comm(t.process.Name)}
	}
	for i := range nt.files {
		nt.files[i].name = stable.File(nt.files[i].name)
	}
	if nt.options.usesSymbols() {
		nt.stabilizeLocations()
	}
}

func (nt *nameTable) stabilizeLocations() {
	normalize, isGo := nt.options.normalizer(Symbol), nt.goFiles()
	_ = parallel.Each(len(nt.frames), func(from, to int) error {
		for i := from; i < to; i++ {
			frame, loc := &nt.profile.Frames[i], &nt.frames[i].location
			switch {
			case stable.IsAddress(loc.Name): // from a saved report
				loc.Name = normalize(bracketed(frame.File))
			case frame.Plain && isGo[nt.frames[i].file] && mimicsClone(loc.Name):
			default:
				loc.Name = normalize(loc.Name)
			}
			loc.Inlined, loc.source = false, 0
			loc.plain = len(printable.String(loc.Name)) == len(loc.Name)
		}
		return nil
	})
}

// mimicsClone reports whether name could be both a Go function, such as
// main.cold, and a piece of a C function. Other clones' suffixes end in a number.
func mimicsClone(name string) bool {
	_, function, _ := strings.Cut(name, ".")
	return function == "cold" || function == "warm"
}

// goFiles marks the files that hold Go. It goes by their other names, since
// all the frames of a saved report are Plain.
func (nt *nameTable) goFiles() []bool {
	isGo := make([]bool, len(nt.files))
	for i := range nt.frames {
		f, file := &nt.profile.Frames[i], nt.frames[i].file
		if !isGo[file] && f.Plain && (strings.HasPrefix(f.Symbol, "runtime.") || strings.HasPrefix(f.Symbol, "main.")) {
			isGo[file] = stable.Symbol(f.Symbol) == f.Symbol
		}
	}
	return isGo
}
