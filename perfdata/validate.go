package perfdata

// A judge tells sound records from broken ones. The format has no checksum and
// no mark between records, so it goes by two kinds of evidence: a record's size
// must agree with its content, and lead to another record's header.
//
// All its methods take data that starts where a record is supposed to.
type judge struct {
	*decoder
}

// maxType is above the types of perf, of simpleperf, and of their likely futures.
const maxType = 1<<16 - 1

// maxPeriod is three days in nanoseconds, and far less than a word of noise.
const maxPeriod = 1 << 48

// claimedSize returns the size in a record's header, or 0 if that is no header.
func (j *judge) claimedSize(data []byte) int {
	if len(data) < recordHeaderSize {
		return 0
	}
	kind, size := RecordType(j.order.u32(data)), int(j.order.u16(data[6:]))
	if least, most := kind.sizes(); kind == 0 || kind > maxType || size < least || size > most {
		return 0
	}
	return size
}

// wholeSize is like claimedSize, and 0 unless all of the record is there.
func (j *judge) wholeSize(data []byte) int {
	if size := j.claimedSize(data); size <= len(data) {
		return size
	}
	return 0
}

// isPartial reports whether data could be the start of a longer record.
func (j *judge) isPartial(data []byte) bool {
	return len(data) < recordHeaderSize || j.claimedSize(data) > len(data)
}

// isSound reports whether a record is whole and gives no reason for doubt.
func (j *judge) isSound(data []byte) bool {
	size := j.wholeSize(data)
	return size > 0 && j.isFramed(data, size) && j.makesSense(data[:size])
}

// isFramed reports whether a record's size leads to the very next record, or to the end.
func (j *judge) isFramed(data []byte, size int) bool {
	kind := RecordType(j.order.u32(data))
	if kind == TypeAuxtrace || kind == typeTracingData || kind == TypeFinishedRound {
		return true // these have one size, and a payload may follow
	}
	if after := data[size:]; len(after) >= recordHeaderSize && j.claimedSize(after) == 0 {
		return false
	}
	switch raw := data[:size]; {
	case kind.isCompressed() || kind.isSimpleperf() || j.isExactSample(raw):
		return true // the first two may well hold the bytes of other records
	case kind == TypeSample || !kind.known():
		return j.findCertain(raw, recordHeaderSize) == size
	default:
		return !j.swallows(raw)
	}
}

// swallows reports whether a record ends in a run of others, as one does whose
// size was changed to reach a later record's start.
func (j *judge) swallows(raw []byte) bool {
	rest := raw[recordHeaderSize:]
	for len(rest) >= recordHeaderSize && !j.isCertain(rest) && j.likelySize(rest) == 0 {
		rest = rest[8:]
	}
	for size := j.wholeSize(rest); size > 0; size = j.wholeSize(rest) {
		if rest = rest[size:]; len(rest) == 0 {
			return true
		}
	}
	return false
}

// makesSense reports whether a record, if it is a sample, has an event and all of its fields.
func (j *judge) makesSense(raw []byte) bool {
	if RecordType(j.order.u32(raw)) != TypeSample {
		return true
	}
	event := j.eventOfSample(raw)
	return event >= 0 && j.measure(raw, &j.layouts[event]) != fitShort
}

// isUnharmed judges a record that has damage right after it. Noise that began
// inside a sample is in its period, where it would outweigh all other samples.
func (j *judge) isUnharmed(raw []byte) bool {
	if !j.makesSense(raw) {
		return false
	}
	if RecordType(j.order.u32(raw)) != TypeSample {
		return true
	}
	at := j.layouts[j.eventOfSample(raw)].period
	return at == 0 || j.order.u64(raw[at:])-1 < maxPeriod
}

// findLandmark returns the first offset in [from, to) at which reading can
// resume, or else to. That is a certain record, or a likely one that doesn't
// run over a certain one: in regular data, a false size often leads to a header.
func (j *judge) findLandmark(data []byte, from, to int) int {
	certain := 0 // the next one, once that matters
	for at := from; at < to && at+recordHeaderSize <= len(data); at++ {
		if j.isCertain(data[at:]) {
			return at
		}
		size := j.likelySize(data[at:])
		if size == 0 {
			continue
		}
		if certain <= at {
			certain = j.findCertain(data[:at+size], at+1)
		}
		if at+size <= certain || RecordType(j.order.u32(data[at:])).isCompressed() {
			return at
		}
	}
	return to
}

// findCertain returns the first offset from from on that has a certain record, or else len(data).
func (j *judge) findCertain(data []byte, from int) int {
	for at := from; at+recordHeaderSize <= len(data); at++ {
		if j.isCertain(data[at:]) {
			return at
		}
	}
	return len(data)
}

// isCertain reports whether a record is one that other bytes won't imitate by chance.
func (j *judge) isCertain(data []byte) bool {
	switch RecordType(j.order.u32(data)) {
	case TypeFinishedRound:
		if j.claimedSize(data) == 0 || j.order.u16(data[4:]) != 0 {
			return false
		}
		// It is mostly zeros, as the fields of a sample can be, so what follows must fit too.
		next := data[recordHeaderSize:min(len(data), 2*recordHeaderSize)]
		return len(next) < recordHeaderSize || j.claimedSize(next) > 0 || isText(next)
	case TypeSample:
		size := j.wholeSize(data)
		return size > 0 && j.isExactSample(data[:size])
	}
	return false
}

// likelySize returns the size of a record of a known type that leads to another, or else 0.
func (j *judge) likelySize(data []byte) int {
	kind := RecordType(j.order.u32(data))
	if !kind.known() {
		return 0
	}
	size := j.wholeSize(data)
	if size == 0 || kind < typeAttr && size%8 != 0 || j.claimedSize(data[size:]) == 0 {
		return 0
	}
	next := RecordType(j.order.u32(data[size:]))
	if !next.known() || kind.isCompressed() && next < typeAttr || !j.makesSense(data[:size]) {
		return 0
	}
	return size
}

func (j *judge) isExactSample(raw []byte) bool {
	if RecordType(j.order.u32(raw)) != TypeSample {
		return false
	}
	event := j.eventOfSample(raw)
	return event >= 0 && j.isExact(raw, event)
}

// isExact reports whether a sample's fields fill it to the byte.
func (j *judge) isExact(raw []byte, event int) bool {
	return j.measure(raw, &j.layouts[event]) == fitExact
}
