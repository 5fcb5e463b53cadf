package script

import (
	"cmp"
	"io"
	"strconv"

	"github.com/perfrep/perfrep/internal/format/jsonvalue"
	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// jsonVersion is in every line, since lines get separated. A new member needs no
// new version; a change of meaning does.
const jsonVersion = 1

// A jsonWriter writes the lines of one recording.
type jsonWriter struct {
	lineBuffer
	filter *report.SampleFilter
	stream *profile.Stream

	encoder *jsonvalue.Encoder
	quoted  map[string]string // the names that repeat
	frames  frameCache[frameJSON]
}

// A frameJSON is a frame's values, encoded once.
type frameJSON struct{ symbol, dso, buildID, inlined string }

// WriteJSON writes a line of JSON for each of a stream's samples that the filter keeps.
// All lines have the same members, and none is an object, so that they are a table.
func WriteJSON(out io.Writer, stream *profile.Stream, filter *report.SampleFilter, opts *Options) error {
	w := &jsonWriter{lineBuffer: lineBuffer{out: out}, filter: filter, stream: stream, encoder: jsonvalue.NewEncoder(), quoted: map[string]string{}}
	w.frames.describe = w.describeFrame
	for s := range stream.Samples() {
		if h := stream.Header(); opts.shows(h.Events[s.Event]) && filter.Keeps(stream, s) {
			w.text = w.appendSample(w.text, h, s)
		}
		if w.flushIfFull(); w.err != nil {
			break
		}
	}
	w.flush()
	return w.err
}

func (w *jsonWriter) appendSample(b []byte, h *perfdata.Header, s *profile.ResolvedSample) []byte {
	var wall int64
	if !h.ClockWall.IsZero() && s.Sample.Time != 0 {
		wall = h.ClockWall.UnixNano() + int64(s.Sample.Time-h.ClockTime)
	}
	b = strconv.AppendInt(append(b, `{"version":`...), jsonVersion, 10)
	b = append(append(b, `,"host":`...), w.quoteCached(h.Hostname)...)
	b = strconv.AppendUint(append(b, `,"time_ns":`...), s.Sample.Time, 10)
	b = strconv.AppendInt(append(b, `,"unix_ns":`...), wall, 10)
	b = append(append(b, `,"event":`...), w.quoteCached(h.Events[s.Event].Name)...)
	b = strconv.AppendUint(append(b, `,"period":`...), s.Period, 10)
	b = append(append(b, `,"comm":`...), w.quoteCached(s.Comm)...)
	b = strconv.AppendInt(append(b, `,"pid":`...), int64(s.Sample.PID), 10)
	b = strconv.AppendInt(append(b, `,"tid":`...), int64(s.Sample.TID), 10)
	b = strconv.AppendInt(append(b, `,"cpu":`...), int64(s.Sample.CPU), 10)

	own, stack := w.frames.get(s.Frame), s.Stack
	b = append(append(b, `,"symbol":`...), own.symbol...)
	b = append(append(b, `,"dso":`...), own.dso...)
	b = append(append(b, `,"build_id":`...), own.buildID...)
	b = strconv.AppendUint(append(b, `,"offset":`...), uint64(s.Offset), 10)
	if len(stack) == 0 {
		stack = []profile.Location{s.Location}
	}
	b = appendArray(b, `,"stack":`, stack, func(b []byte, at profile.Location) []byte { return append(b, w.frames.get(at.Frame).symbol...) })
	b = appendArray(b, `,"stack_dsos":`, stack, func(b []byte, at profile.Location) []byte { return append(b, w.frames.get(at.Frame).dso...) })
	b = appendArray(b, `,"stack_build_ids":`, stack, func(b []byte, at profile.Location) []byte { return append(b, w.frames.get(at.Frame).buildID...) })
	b = appendArray(b, `,"stack_offsets":`, stack, func(b []byte, at profile.Location) []byte { return strconv.AppendUint(b, uint64(at.Offset), 10) })
	b = appendArray(b, `,"stack_inlined":`, stack, func(b []byte, at profile.Location) []byte { return append(b, w.frames.get(at.Frame).inlined...) })
	return append(b, "}\n"...)
}

func appendArray(b []byte, name string, stack []profile.Location, appendValue func([]byte, profile.Location) []byte) []byte {
	b = append(b, name...)
	separator := byte('[')
	for _, at := range stack {
		b, separator = appendValue(append(b, separator), at), ','
	}
	return append(b, ']')
}

func (w *jsonWriter) describeFrame(id profile.FrameID) *frameJSON {
	f := w.stream.Frame(id)
	symbol, file := w.filter.Name(f)
	encoded := &frameJSON{symbol: w.quote(cmp.Or(symbol.Name, unknown)), dso: w.quoteCached(file), buildID: w.quoteCached(w.stream.BuildID(f.File).String()), inlined: "0"}
	if f.Inlined {
		encoded.inlined = "1"
	}
	return encoded
}

// quote escapes a name as the text report does, and then for JSON.
func (w *jsonWriter) quote(text string) string {
	return string(w.encoder.Encode(printable.String(text)))
}

func (w *jsonWriter) quoteCached(text string) string {
	quoted, known := w.quoted[text]
	if !known {
		quoted = w.quote(text)
		w.quoted[text] = quoted
	}
	return quoted
}
