package perfdata

import (
	"bytes"
	"errors"
	"slices"
)

// lookahead is how many bytes it takes to validate a record: its own and the next header.
const lookahead = maxRecordSize + recordHeaderSize

var errNoEvents = errors.New("samples come before any description of their events: the start of the stream is damaged, " +
	"or it is from perf record --overwrite or --tail-synthesize, which need a file to write to")

// seekRecord skips what is broken at the start of in's window, and reports whether a
// record starts it then. With more, the input may go on after its present end.
func (r *Reader) seekRecord(in *input, more bool) bool {
	for r.fillRecord(in); len(in.window) > 0; r.fillRecord(in) {
		r.prepareDecoder(in.window)
		valid := r.decoder.validate(in.window) != fitNone
		if !valid && more && r.decoder.isPartial(in.window) {
			return false
		}
		if valid || r.resync(in) {
			r.closeGap(in)
			return true
		}
	}
	if !more {
		r.closeGap(in)
	}
	return false
}

// resync deals with a record that failed validation. It reports true if that record
// is intact and the next one is broken. Otherwise it consumes some of the window.
func (r *Reader) resync(in *input) (intact bool) {
	in.fill(2 * lookahead)
	d := r.decoder
	size := d.wholeSize(in.window)
	if size == 0 {
		if r.isTruncated(in) {
			r.closeGap(in)
			r.consumeTruncated(in)
		} else {
			r.skipToResyncPoint(in)
		}
		return false
	}
	switch kind := r.order.kind(in.window); {
	case kind.isCompressed(): // only the inflater can tell
		return true
	case kind == TypeSample && len(r.header.Events) == 0:
		in.window, in.err = in.window[:0], errNoEvents
	case d.findResyncPoint(in.window, 1, size) < size:
		r.skipToResyncPoint(in)
	case kind == TypeSample && r.records[typeCompressed]+r.records[typeCompressed2] > 0 && !in.isInflated():
		r.skipToResyncPoint(in) // these are literals in a payload
	case d.fitOf(in.window[:size]) != fitNone && d.hasPlausiblePeriod(in.window[:size]):
		return true
	default:
		r.skip(in, size)
	}
	return false
}

// fillRecord tries to get enough into the window to validate the next record.
func (r *Reader) fillRecord(in *input) {
	// A live recorder pauses after a round, which needs no look at what follows.
	if in.fill(recordHeaderSize) && r.order.kind(in.window) != TypeFinishedRound {
		in.fill(int(r.order.u16(in.window[6:])) + recordHeaderSize)
	}
}

// prepareDecoder brings the decoder up to date if the record that data starts with needs that.
// A pipe's header comes in many records, and none of those needs a new decoder.
func (r *Reader) prepareDecoder(data []byte) {
	if r.decoder == nil || len(data) < recordHeaderSize || !r.order.kind(data).isStructural() {
		r.refreshDecoder()
	}
}

// isTruncated reports whether all that is left of the input is the start of one record.
func (r *Reader) isTruncated(in *input) bool {
	switch rest := in.window; {
	case !r.decoder.isPartial(rest):
		return false
	case len(rest) < recordHeaderSize: // a lone line feed is also how an MMAP2 begins
		return !r.header.Pipe || len(rest) == 1 || !isText(rest) || rest[len(rest)-1] != '\n'
	default:
		return r.order.kind(rest).isCompressed() || r.decoder.findResyncPoint(rest, 1, len(rest)) == len(rest)
	}
}

// consumeTruncated consumes a record that was cut. Of a compressed one, the whole blocks are still of use.
func (r *Reader) consumeTruncated(in *input) {
	s := r.streams[0]
	if !s.truncated {
		r.damaged(in, "the input ends inside a record, of which %d bytes are left; that record and any after it are lost", len(in.window))
	}
	s.truncated = true
	if raw := in.advance(len(in.window)); len(raw) > 2*recordHeaderSize && r.order.kind(raw).isCompressed() {
		payload, _ := r.order.compressedPayload(raw)
		r.feed(in, payload)
	}
}

// maxInflatedGap is how much inflated data is searched for a record, since a few bytes can inflate to gigabytes.
const maxInflatedGap = 16 << 20

func (r *Reader) skipToResyncPoint(in *input) {
	r.refreshDecoder()
	for from := 1; ; from = 0 {
		if in.isInflated() && in.gap.size > maxInflatedGap {
			in.window, in.err = in.window[:0], errors.New("it holds no records")
			return
		}
		ended := !in.fill(2 * lookahead)
		to := len(in.window)
		if !ended {
			to = min(to-lookahead, blockSize)
		}
		found := r.decoder.findResyncPoint(in.window, from, to)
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
	first  string // the start of its first line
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
		r.damage.addText(g)
		return
	}
	r.damage.addGap(g, len(in.window) == 0)
	// Any gap but one the size of a FINISHED_ROUND may have held compressed data.
	if s := r.streams[0]; s.inflater != nil && !in.isInflated() && g.size != recordHeaderSize {
		s.stopInflating(g.where)
	}
}

// isText reports whether data has no control characters but those of a terminal's output.
func isText(data []byte) bool {
	const bell, carriageReturn, escape = 7, 13, 27
	return !slices.ContainsFunc(data, func(c byte) bool { return c < bell || c > carriageReturn && c < ' ' && c != escape })
}
