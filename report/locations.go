package report

import (
	"cmp"
	"strings"

	"github.com/perfrep/perfrep/demangle"
	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/parallel"
	"github.com/perfrep/perfrep/internal/printable"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// labelLocations names the frames that may be shown. Demangling is most of a
// report's work, so it uses all CPUs.
func (l *labels) labelLocations() {
	_ = parallel.Each(len(l.frames), func(from, to int) error {
		for i := from; i < to; i++ {
			if l.frames[i].shown {
				l.frames[i].location = l.options.locate(&l.profile.Frames[i])
			}
		}
		return nil
	})
}

// locate keeps only what will be printed, so that frames that look alike are equal.
func (o *Options) locate(f *profile.Frame) Location {
	loc := Location{Name: f.Symbol, Level: levelMark(f.Mode)}
	if f.Symbol != "" && !f.Plain && !o.RawNames {
		loc.Name = demangle.Name(f.Symbol, o.Names)
	}
	if f.Symbol == "" && o.Unresolved == ByFile {
		return Location{Name: printable.String(bracketed(f.File)), Level: loc.Level, plain: true, source: sourceMark(f)}
	}
	loc.plain = len(printable.String(loc.Name)) == len(loc.Name)
	if f.Symbol == "" || o.Verbose {
		loc.Address = f.Offset
	}
	if o.Verbose {
		loc.source = sourceMark(f)
	}
	return loc
}

func (loc *Location) printableName() string {
	if loc.plain {
		return loc.Name
	}
	return printable.String(loc.Name)
}

func levelMark(mode perfdata.CPUMode) byte {
	switch mode {
	case perfdata.ModeUser:
		return '.'
	case perfdata.ModeKernel:
		return 'k'
	case perfdata.ModeGuestUser:
		return 'u'
	case perfdata.ModeGuestKernel:
		return 'g'
	default:
		return 'H'
	}
}

// sourceMark goes by the kind of file. perf also tells which copy of the file
// it read, which differs from one machine to the next.
func sourceMark(f *profile.Frame) byte {
	if f.Symbol == "" || f.File == nil {
		return '!'
	}
	switch f.File.Kind {
	case dso.Kernel, dso.BPF:
		return 'k'
	case dso.Module:
		return 'K'
	case dso.JIT:
		return 'j'
	default:
		return 'd'
	}
}

// compareLocations orders two functions, or two addresses.
func compareLocations(a, b *Location) int {
	if c := strings.Compare(a.Name, b.Name); c != 0 {
		return c
	}
	return cmp.Or(cmp.Compare(a.Address, b.Address), cmp.Compare(a.Level, b.Level), cmp.Compare(a.source, b.source))
}
