package report

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/perfrep/perfrep/demangle"
	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/sys/parallel"
	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// nameLocations names the frames that may be shown. Demangling is most of a
// report's work, so it uses all CPUs.
func (nt *nameTable) nameLocations() {
	all := nt.options.namesHiddenFrames()
	_ = parallel.Each(len(nt.frames), func(from, to int) error {
		for i := from; i < to; i++ {
			switch f := &nt.profile.Frames[i]; {
			case !all && !nt.frames[i].shown:
			case i > from && isSameFunction(f, &nt.profile.Frames[i-1]):
				nt.frames[i].location = nt.frames[i-1].location
			default:
				nt.frames[i].location = nt.options.locate(f)
			}
		}
		return nil
	})
}

func isSameFunction(a, b *profile.Frame) bool {
	return a.Offset == b.Offset && a.File == b.File && a.Mode == b.Mode && a.Inlined == b.Inlined && a.Plain == b.Plain && a.Symbol == b.Symbol
}

// locate keeps only what will be printed, so that frames that look alike are equal.
func (o *Options) locate(f *profile.Frame) Location {
	loc := Location{Name: f.Symbol, Inlined: f.Inlined, Level: levelMark(f.Mode)}
	if f.Symbol != "" && !f.Plain {
		loc.Name = demangle.Name(f.Symbol, o.Names)
	}
	if f.Symbol == "" && o.Unresolved == UnresolvedByFile {
		return Location{Name: printable.String(bracketed(f.File)), Level: loc.Level, plain: true, source: sourceMark(f)}
	}
	loc.plain = len(printable.String(loc.Name)) == len(loc.Name)
	if f.Symbol == "" || o.Verbose {
		loc.Offset = f.Offset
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

// nameSources needs the frames' locations.
func (nt *nameTable) nameSources() {
	nt.sources = make([]Source, len(nt.frames))
	_ = parallel.Each(len(nt.frames), func(from, to int) error {
		for i := from; i < to; i++ {
			if nt.frames[i].shown {
				nt.sources[i] = nt.source(profile.FrameID(i))
			}
		}
		return nil
	})
}

func (nt *nameTable) source(id profile.FrameID) Source {
	f, name := &nt.profile.Frames[id], nt.frames[id].location.Name
	switch {
	case f.Source != "":
		return Source{nt.options.sourceFile(f), nt.options.sourceLine(f)}
	case f.Symbol == "" && name == "":
		file, _ := fileNames(f.File)
		return Source{Line: file + "[" + strconv.FormatUint(uint64(f.Offset), 16) + "]"}
	case f.Symbol == "" || f.Inlined || nt.options.Stable:
		return Source{Line: name}
	}
	return Source{Line: name + offsetInFunction(f)}
}

func (o *Options) sourceFile(f *profile.Frame) string {
	if o.FullSourcePath {
		return f.Source
	}
	return path.Base(f.Source)
}

func (o *Options) sourceLine(f *profile.Frame) string {
	return o.sourceFile(f) + ":" + strconv.Itoa(f.Line)
}

func offsetInFunction(f *profile.Frame) string {
	return "+" + strconv.FormatUint(uint64(f.Address-f.Offset), 10)
}

// offsetOf returns how far into its function a frame is, if it is of a function that has a start.
func offsetOf(f *profile.Frame) (offset dso.Offset, ok bool) {
	if f.Symbol == "" || f.Inlined || f.Address < f.Offset {
		return 0, false
	}
	return f.Address - f.Offset, true
}

// withSuffixes adds to a frame's name what the columns add in whole stacks.
func withSuffixes(loc Location, f *profile.Frame, columns []Field) Location {
	for _, key := range columns {
		if suffix := fieldInfos[key].suffix; suffix != nil {
			loc.Name += suffix(f)
		}
	}
	return loc
}

func offsetSuffix(f *profile.Frame) string { return string(appendOffset(nil, f)) }

func appendOffset(b []byte, f *profile.Frame) []byte {
	if offset, ok := offsetOf(f); ok {
		return strconv.AppendUint(append(b, "+0x"...), uint64(offset), 16)
	}
	return b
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
	if a.Inlined != b.Inlined {
		if a.Inlined {
			return 1
		}
		return -1
	}
	return cmp.Or(cmp.Compare(a.Offset, b.Offset), cmp.Compare(a.Level, b.Level), cmp.Compare(a.source, b.source))
}
