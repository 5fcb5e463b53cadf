package perfdata

// The format has no checksum and no marker between records, so a record counts
// as valid when its size agrees with its content and leads to another header.
//
// Here data starts where a record is supposed to, and raw is exactly one record.

// maxType is above the types of perf and simpleperf, with room for new ones.
const maxType = 1<<16 - 1

// maxPeriod is three days in nanoseconds, and far less than a random word.
const maxPeriod = 1 << 48

// claimedSize returns the size in a record's header, or 0 if that is no header.
func (d *decoder) claimedSize(data []byte) int {
	if len(data) < recordHeaderSize {
		return 0
	}
	kind, size := d.order.kind(data), int(d.order.u16(data[6:]))
	if least, most := kind.sizes(); kind == 0 || kind > maxType || size < least || size > most {
		return 0
	}
	return size
}

// wholeSize is like claimedSize, and 0 unless all of the record is there.
func (d *decoder) wholeSize(data []byte) int {
	if size := d.claimedSize(data); size <= len(data) {
		return size
	}
	return 0
}

// isPartial reports whether data could be the start of a longer record.
func (d *decoder) isPartial(data []byte) bool {
	return len(data) < recordHeaderSize || d.claimedSize(data) > len(data)
}

// validate returns the fit of a valid record, and fitNone for any other.
func (d *decoder) validate(data []byte) fit {
	if size := d.wholeSize(data); size > 0 {
		if content := d.fitOf(data[:size]); content != fitNone && d.isFramed(data, size, content) {
			return content
		}
	}
	return fitNone
}

// fitOf measures a sample. Any other record fits exactly.
func (d *decoder) fitOf(raw []byte) fit {
	if d.order.kind(raw) != TypeSample {
		return fitExact
	}
	event := d.eventOfSample(raw)
	if event < 0 {
		return fitNone
	}
	return d.fitOfSample(raw, &d.layouts[event])
}

// isFramed reports whether a record's size leads to the very next record, or to the end.
func (d *decoder) isFramed(data []byte, size int, content fit) bool {
	switch kind, raw, after := d.order.kind(data), data[:size], data[size:]; {
	case kind == TypeAuxtrace || kind == typeTracingData || kind == TypeFinishedRound:
		return true // these have one size, and a payload may follow
	case len(after) >= recordHeaderSize && d.claimedSize(after) == 0:
		return false
	case kind.isCompressed() || kind.isSimpleperf() || kind == TypeSample && content == fitExact:
		return true // the first two may well hold the bytes of other records
	case kind == TypeSample || !kind.known():
		return d.findCertain(raw, recordHeaderSize) == size
	default:
		return !d.endsInRecords(raw)
	}
}

// endsInRecords reports whether a record ends in a run of others, as one does
// whose damaged size happens to reach a later record's start.
func (d *decoder) endsInRecords(raw []byte) bool {
	rest := raw[recordHeaderSize:]
	for len(rest) >= recordHeaderSize && !d.isCertain(rest) && d.likelySize(rest) == 0 {
		rest = rest[8:]
	}
	for size := d.wholeSize(rest); size > 0; size = d.wholeSize(rest) {
		if rest = rest[size:]; len(rest) == 0 {
			return true
		}
	}
	return false
}

// hasPlausiblePeriod checks a record that fits, but has damage right after it. If
// the damage began inside a sample, its period would outweigh all other samples.
func (d *decoder) hasPlausiblePeriod(raw []byte) bool {
	if d.order.kind(raw) != TypeSample {
		return true
	}
	at := d.layouts[d.eventOfSample(raw)].period
	return at == 0 || d.order.u64(raw[at:])-1 < maxPeriod
}

// findResyncPoint returns the first offset in [from, to) at which reading can
// resume, or else to. That is a certain record, or a likely one that doesn't
// run over a certain one: in regular data, a false size often leads to a header.
func (d *decoder) findResyncPoint(data []byte, from, to int) int {
	certain := 0 // the offset of the next one, once that matters
	for at := from; at < to && at+recordHeaderSize <= len(data); at++ {
		if d.isCertain(data[at:]) {
			return at
		}
		size := d.likelySize(data[at:])
		if size == 0 {
			continue
		}
		if certain <= at {
			certain = d.findCertain(data[:at+size], at+1)
		}
		if at+size <= certain || d.order.kind(data[at:]).isCompressed() {
			return at
		}
	}
	return to
}

// findCertain returns the offset of the first certain record in data[from:], or else len(data).
func (d *decoder) findCertain(data []byte, from int) int {
	for at := from; at+recordHeaderSize <= len(data); at++ {
		if d.isCertain(data[at:]) {
			return at
		}
	}
	return len(data)
}

// isCertain reports whether a record is one that other bytes won't imitate by chance.
func (d *decoder) isCertain(data []byte) bool {
	switch d.order.kind(data) {
	case TypeFinishedRound:
		if d.claimedSize(data) == 0 || d.order.u16(data[4:]) != 0 {
			return false
		}
		// It is mostly zeros, as the fields of a sample can be, so what follows must fit too.
		next := data[recordHeaderSize:min(len(data), 2*recordHeaderSize)]
		return len(next) < recordHeaderSize || d.claimedSize(next) > 0 || isText(next)
	case TypeSample:
		size := d.wholeSize(data)
		return size > 0 && d.fitOf(data[:size]) == fitExact
	}
	return false
}

// likelySize returns the size of a record of a known type that leads to another, or else 0.
func (d *decoder) likelySize(data []byte) int {
	kind := d.order.kind(data)
	if !kind.known() {
		return 0
	}
	size := d.wholeSize(data)
	if size == 0 || kind < typeAttr && size%8 != 0 || d.claimedSize(data[size:]) == 0 {
		return 0
	}
	next := d.order.kind(data[size:])
	if !next.known() || kind.isCompressed() && next < typeAttr || d.fitOf(data[:size]) == fitNone {
		return 0
	}
	return size
}
