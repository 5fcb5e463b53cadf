package report

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/profile"
)

// A SampleFilter judges the samples of a [profile.Stream] one at a time, as a
// report without [Children] would, and names their frames as a report does.
type SampleFilter struct {
	options              Options
	columns, labelKeys   []Field
	comms, dsos, symbols nameSet

	stream   *profile.Stream
	verdicts []verdict // by the stream's FrameID

	judged, kept uint64
	unnamed      map[fileKey]*uint64 // the kept samples without a symbol
}

// A verdict is what the filters make of a frame.
type verdict struct {
	known, kept bool
	unnamed     *uint64 // its file's count, if it has no symbol
}

// A fileKey is the same for one file in several recordings.
type fileKey struct{ name, path string }

func keyOfFile(f *dso.File) fileKey {
	name, path := fileNames(f)
	return fileKey{name, path}
}

// NewFilter returns the filter that opts.Filter and opts.DropUnresolved describe.
func NewFilter(opts Options) *SampleFilter {
	f := opts.Filter
	return &SampleFilter{
		options: opts, comms: newNameSet(f.Comms, nil, nil), dsos: newNameSet(f.DSOs, nil, nil), symbols: newNameSet(f.Symbols, nil, nil),
		columns: opts.columns(), labelKeys: only(opts.columns(), Field.IsLabel), unnamed: map[fileKey]*uint64{},
	}
}

// Name returns a frame's function and file, as a row would have them.
func (f *SampleFilter) Name(frame *profile.Frame) (symbol Location, file string) {
	file, _ = fileNames(frame.File)
	return withSuffixes(f.options.locate(frame), frame, f.columns), file
}

// Labels is [Stacks.Labels] for the sample that a stream has just given. The stream
// must have been made with the labels of the report's [Options.ProfileOptions].
func (f *SampleFilter) Labels(stream *profile.Stream, s *profile.ResolvedSample) (labels []Label) {
	if len(f.labelKeys) == 0 {
		return nil
	}
	p := f.options.withDerivedLabels(f.profileOf(stream, s))
	row := &Row{names: &nameTable{profile: p, options: f.options, origins: make([]namedOrigin, 1)}}
	for _, key := range f.labelKeys {
		labels = append(labels, Label{key, fieldInfos[key].text(row)})
	}
	return labels
}

// profileOf returns a profile of the one sample, with as much as its labels are derived from.
func (f *SampleFilter) profileOf(stream *profile.Stream, s *profile.ResolvedSample) *profile.Profile {
	p := &profile.Profile{
		Header: stream.Header(), LabelSets: [][]profile.LabelValue{stream.Labels()},
		Frames: []profile.Frame{*stream.Frame(s.Frame)},
	}
	for _, label := range stream.Options().Labels {
		p.Labels = append(p.Labels, label.Name)
	}
	sample := profile.Sample{Thread: &profile.Thread{Comm: s.Comm}}
	if f.options.usesParent() {
		for _, at := range s.Stack {
			sample.Stack = append(sample.Stack, profile.FrameID(len(p.Frames)))
			p.Frames = append(p.Frames, *stream.Frame(at.Frame))
		}
	}
	p.Samples = []profile.Sample{sample}
	return p
}

// KeepsThread reports whether a thread passes the filters on commands and IDs.
func (f *SampleFilter) KeepsThread(comm string, pid, tid int32) bool {
	pids, tids := f.options.Filter.PIDs, f.options.Filter.TIDs
	return f.comms.has(comm, "") && (len(pids) == 0 || slices.Contains(pids, pid)) && (len(tids) == 0 || slices.Contains(tids, tid))
}

// Keeps reports whether one of a stream's samples is shown.
func (f *SampleFilter) Keeps(stream *profile.Stream, s *profile.ResolvedSample) bool {
	if stream != f.stream {
		f.stream, f.verdicts = stream, nil
	}
	if missing := int(s.Frame) + 1 - len(f.verdicts); missing > 0 {
		f.verdicts = append(f.verdicts, make([]verdict, missing)...)
	}
	v := &f.verdicts[s.Frame]
	if !v.known {
		frame := stream.Frame(s.Frame)
		*v = verdict{known: true, kept: f.keepsFrame(frame)}
		if key := keyOfFile(frame.File); frame.Symbol == "" {
			v.unnamed = cmp.Or(f.unnamed[key], new(uint64))
			f.unnamed[key] = v.unnamed
		}
	}
	if f.judged++; !v.kept || !f.KeepsThread(s.Comm, s.Sample.PID, s.Sample.TID) {
		return false
	}
	if f.kept++; v.unnamed != nil {
		*v.unnamed++
	}
	return true
}

// KeepsFile reports whether a file, which is nil for unmapped code, passes the filter on DSOs.
func (f *SampleFilter) KeepsFile(file *dso.File) bool { return f.dsos.hasFile(file) }

func (f *SampleFilter) keepsFrame(frame *profile.Frame) bool {
	if !f.KeepsFile(frame.File) {
		return false
	}
	if !f.options.DropUnresolved && !f.options.Filter.bySymbol() {
		return true
	}
	symbol := f.options.locate(frame).Name
	return frame.Symbol != "" && f.symbols.has(symbol, frame.Symbol) && strings.Contains(symbol, f.options.Filter.SymbolPart)
}

// Unnamed is [Report.Unnamed] for the samples that were kept. It takes the profile that closing the stream gave.
func (f *SampleFilter) Unnamed(p *profile.Profile) (files []UnnamedFile) {
	left := maps.Clone(f.unnamed)
	for _, file := range append(slices.Clip(p.Files), nil) {
		if key := keyOfFile(file); left[key] != nil && *left[key] > 0 {
			files = append(files, UnnamedFile{File: file, Name: key.name, Percent: 100 * float64(*left[key]) / float64(f.kept)})
			delete(left, key)
		}
	}
	slices.SortStableFunc(files, func(a, b UnnamedFile) int { return cmp.Compare(b.Percent, a.Percent) })
	return files
}

// Err takes the profile that closing the stream gave. It is [ErrNoSamples] if there
// were none to judge, and another error if a filter names nothing or leaves nothing.
func (f *SampleFilter) Err(p *profile.Profile) error {
	if f.judged == 0 {
		return ErrNoSamples
	}
	names := &nameTable{profile: p, options: f.options, pins: map[Field]string{}}
	if err := names.filterFiles(); err != nil || f.kept > 0 {
		return err
	}
	if err := names.filterComms(); err != nil {
		return err
	}
	if symbols := f.options.Filter.Symbols; len(symbols) > 0 {
		return noMatch("sample that passes the other filters has a symbol that", symbols[0], nil)
	}
	return errors.New("no sample passes the filters")
}
