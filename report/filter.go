package report

import (
	"errors"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/profile"
)

// A SampleFilter judges the samples of a [profile.Stream] one at a time, as a
// report without [Children] would, and names their frames as a report does.
type SampleFilter struct {
	options              Options
	comms, dsos, symbols nameSet

	stream             *profile.Stream
	verdicts           []verdict // by the stream's FrameID
	judgedAny, keptAny bool
}

type verdict uint8

const (
	unjudged verdict = iota
	kept
	dropped
)

// NewFilter returns the filter that opts.Filter and opts.DropUnresolved describe.
func NewFilter(opts Options) *SampleFilter {
	f := opts.Filter
	return &SampleFilter{options: opts, comms: newNameSet(f.Comms, nil, nil), dsos: newNameSet(f.DSOs, nil, nil), symbols: newNameSet(f.Symbols, nil, nil)}
}

// Name returns a frame's function and file, as a row would have them.
func (f *SampleFilter) Name(frame *profile.Frame) (symbol Location, dso string) {
	dso, _ = fileNames(frame.File)
	return f.options.locate(frame), dso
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
	if f.verdicts[s.Frame] == unjudged {
		f.verdicts[s.Frame] = f.judge(stream.Frame(s.Frame))
	}
	keeps := f.verdicts[s.Frame] == kept && f.KeepsThread(s.Comm, s.Sample.PID, s.Sample.TID)
	f.judgedAny, f.keptAny = true, f.keptAny || keeps
	return keeps
}

func (f *SampleFilter) judge(frame *profile.Frame) verdict {
	name, path := fileNames(frame.File)
	if !f.dsos.has(name, path) && !f.dsos.hasShortNameOf(name) && !f.dsos.hasShortNameOf(path) {
		return dropped
	}
	if !f.options.DropUnresolved && !f.options.Filter.bySymbol() {
		return kept
	}
	if symbol := f.options.locate(frame).Name; frame.Symbol != "" && f.symbols.has(symbol, frame.Symbol) && strings.Contains(symbol, f.options.Filter.SymbolPart) {
		return kept
	}
	return dropped
}

// Err takes the profile that closing the stream gave. It is [ErrNoSamples] if there
// were none to judge, and another error if a filter names nothing or leaves nothing.
func (f *SampleFilter) Err(p *profile.Profile) error {
	if !f.judgedAny {
		return ErrNoSamples
	}
	names := &nameTable{profile: p, options: f.options, pins: map[Field]string{}}
	if err := names.filterFiles(); err != nil || f.keptAny {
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
