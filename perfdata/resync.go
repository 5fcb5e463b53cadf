package perfdata

import (
	"bytes"
	"errors"
	"slices"
)

// reach is how many bytes it takes to judge a record: its own and the next header.
const reach = maxRecordSize + recordHeaderSize

var errNoEvents = errors.New("samples come before any description of their events: the start of the stream is damaged, " +
	"or it is from perf record --overwrite or --tail-synthesize, which need a file to write to")

// align skips what is broken at the start of in's window, and reports whether a
// record starts it then. With more, the input may go on after its present end.
func (r *Reader) align(in *input, more bool) bool {
	for r.fillRecord(in); len(in.window) > 0; r.fillRecord(in) {
		r.prepareJudge(in.window)
		sound := r.judge.isSound(in.window)
		if !sound && more && r.judge.isPartial(in.window) {
			return false
		}
		if sound || r.settleDoubt(in) {
			r.closeGap(in)
			return true
		}
	}
	if !more {
		r.closeGap(in)
	}
	return false
}

// settleDoubt reports true if the record at the start of the window is intact, and
// it is the next one that is broken. Otherwise it consumes some of the window.
func (r *Reader) settleDoubt(in *input) (intact bool) {
	in.fill(2 * reach)
	j := &r.judge
	size := j.wholeSize(in.window)
	if size == 0 {
		if r.isCut(in) {
			r.closeGap(in)
			r.endInsideRecord(in)
		} else {
			r.skipToLandmark(in)
		}
		return false
	}
	switch kind := RecordType(r.order.u32(in.window)); {
	case kind.isCompressed(): // only the inflater can tell
		return true
	case kind == TypeSample && len(r.header.Events) == 0:
		in.window, in.err = in.window[:0], errNoEvents
	case j.findLandmark(in.window, 1, size) < size:
		r.skipToLandmark(in)
	case kind == TypeSample && r.records[typeCompressed]+r.records[typeCompressed2] > 0 && !in.isInflated():
		r.skipToLandmark(in) // these are literals in a payload
	case j.isUnharmed(in.window[:size]):
		return true
	default:
		r.skip(in, size)
	}
	return false
}

// fillRecord tries to get enough into the window to judge the next record.
func (r *Reader) fillRecord(in *input) {
	// A live recorder pauses after a round, which needs no look at what follows.
	if in.fill(recordHeaderSize) && RecordType(r.order.u32(in.window)) != TypeFinishedRound {
		in.fill(int(r.order.u16(in.window[6:])) + recordHeaderSize)
	}
}

// prepareJudge makes sure that the judge knows enough for the record that data starts with.
// A pipe's header comes in many records, and none of those needs a new decoder.
func (r *Reader) prepareJudge(data []byte) {
	if r.decoder == nil || len(data) < recordHeaderSize || !RecordType(r.order.u32(data)).isStructural() {
		r.refreshDecoder()
	}
}

// isCut reports whether all that is left of the input is the start of one record.
func (r *Reader) isCut(in *input) bool {
	switch rest := in.window; {
	case !r.judge.isPartial(rest):
		return false
	case len(rest) < recordHeaderSize: // a lone line feed is also how an MMAP2 begins
		return !r.header.Pipe || len(rest) == 1 || !isText(rest) || rest[len(rest)-1] != '\n'
	default:
		return RecordType(r.order.u32(rest)).isCompressed() || r.judge.findLandmark(rest, 1, len(rest)) == len(rest)
	}
}

// endInsideRecord consumes a record that was cut. Of a compressed one, the whole blocks are still of use.
func (r *Reader) endInsideRecord(in *input) {
	s := r.streams[0]
	if !s.cut {
		r.damaged(in, "the input ends inside a record, of which %d bytes are left; that record and any after it are lost", len(in.window))
	}
	s.cut = true
	raw := in.advance(len(in.window))
	if len(raw) <= 2*recordHeaderSize {
		return
	}
	switch RecordType(r.order.u32(raw)) {
	case typeCompressed:
		r.feed(in, raw[recordHeaderSize:])
	case typeCompressed2:
		r.feed(in, raw[2*recordHeaderSize:])
	}
}

// maxInflatedGap is how much inflated noise is searched. A few bytes can inflate to gigabytes of it.
const maxInflatedGap = 16 << 20

func (r *Reader) skipToLandmark(in *input) {
	r.refreshDecoder()
	for from := 1; ; from = 0 {
		if in.isInflated() && in.gap.size > maxInflatedGap {
			in.window, in.err = in.window[:0], errors.New("it holds no records")
			return
		}
		ended := !in.fill(2 * reach)
		to := len(in.window)
		if !ended {
			to = min(to-reach, blockSize)
		}
		found := r.judge.findLandmark(in.window, from, to)
		if r.skip(in, found); found < to || ended {
			return
		}
	}
}

// A gap is a run of bytes that is being skipped.
type gap struct {
	where  string
	size   int64
	binary bool   // it isn't all text
	first  string // line, or the start of that
	last   byte
}

// skip adds the next n bytes to the input's gap.
func (r *Reader) skip(in *input, n int) {
	if n == 0 {
		return
	}
	g := &in.gap
	if g.size == 0 {
		const quoted = 60
		line, _, _ := bytes.Cut(bytes.TrimSpace(in.window[:min(n, quoted)]), []byte("\n"))
		g.where, g.first = r.where(in), string(line)
	}
	skipped := in.advance(n)
	g.size, g.binary, g.last = g.size+int64(n), g.binary || !isText(skipped), skipped[n-1]
	if in.file != nil {
		in.file.Evict(skipped)
	}
}

// closeGap reports the bytes that were skipped just before the window, if any.
func (r *Reader) closeGap(in *input) {
	g := in.gap
	if g.size == 0 {
		return
	}
	in.gap = gap{}
	// Saved with 2>&1, a pipe has the recorder's and the workload's messages among its records.
	if r.header.Pipe && !in.isInflated() && !g.binary && g.last == '\n' {
		r.flaws.addText(g)
		return
	}
	r.flaws.addGap(g, len(in.window) == 0)
	// Only the mark of a round is sure not to have been a piece of the compressed data.
	if s := r.streams[0]; s.inflater != nil && !in.isInflated() && g.size != recordHeaderSize {
		s.stopInflating(g.where)
	}
}

// isText reports whether data has no control characters but those of a terminal's output.
func isText(data []byte) bool {
	const bell, carriageReturn, escape = 7, 13, 27
	return !slices.ContainsFunc(data, func(c byte) bool { return c < bell || c > carriageReturn && c < ' ' && c != escape })
}
