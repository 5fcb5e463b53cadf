package tracefmt

import "strconv"

// appendText evaluates an argument of %s.
func (s *sample) appendText(b []byte, e *expr) []byte {
	switch e.op {
	case opString:
		return append(b, e.text...)
	case opChoose:
		return s.appendText(b, s.choice(e))
	case opSymbolic:
		return appendSymbolic(b, extend(s.number(e.x), e.x.size, false), e.symbols)
	case opFlags:
		return appendFlags(b, extend(s.number(e.x), e.x.size, false), e.symbols, e.text)
	case opHex:
		return appendHex(b, s.elements(e.x.field, s.number(e.y), 1), e.text)
	case opArray:
		size := s.number(e.z)
		return s.formats.appendArray(b, s.elements(e.x.field, s.number(e.y), size), int(size))
	case opCPUMask:
		return s.formats.appendCPUs(b, s.bytes(e.field))
	}
	if e.x.kind == kindArray {
		return append(b, untilNUL(s.bytes(e.x.field))...)
	}
	address := s.number(e.x)
	if text, ok := s.formats.constant(address); ok || address == 0 && e.x.op == opNumber {
		return append(b, text...)
	}
	return strconv.AppendUint(b, address, 16)
}

func appendSymbolic(b []byte, n uint64, table []symbol) []byte {
	for _, entry := range table {
		if entry.value == n {
			return append(b, entry.name...)
		}
	}
	return appendHexNumber(b, n)
}

func appendFlags(b []byte, n uint64, table []symbol, separator string) []byte {
	start := len(b)
	for _, entry := range table {
		if entry.value != 0 && n&entry.value == entry.value {
			if len(b) > start {
				b = append(b, separator...)
			}
			b, n = append(b, entry.name...), n&^entry.value
		}
	}
	if n == 0 {
		return b
	}
	if len(b) > start {
		b = append(b, separator...)
	}
	return appendHexNumber(b, n)
}

func appendHexNumber(b []byte, n uint64) []byte {
	return strconv.AppendUint(append(b, "0x"...), n, 16)
}

func (f *Formats) appendArray(b, data []byte, elementSize int) []byte {
	b = append(b, '{')
	for at := 0; at < len(data); at += elementSize {
		if at > 0 {
			b = append(b, ',')
		}
		b = appendHexNumber(b, f.integer(data[at:][:elementSize]))
	}
	return append(b, '}')
}

// appendCPUs appends the set bits of an array of longs as a list such as "0,2-5".
func (f *Formats) appendCPUs(b, mask []byte) []byte {
	isSet := func(cpu int) bool {
		at := cpu / 8
		if f.bigEndian {
			at ^= f.longSize - 1
		}
		return at < len(mask) && mask[at]>>(cpu%8)&1 != 0
	}
	start := len(b)
	for cpu := 0; cpu < 8*len(mask); cpu++ {
		if !isSet(cpu) {
			continue
		}
		if len(b) > start {
			b = append(b, ',')
		}
		b = strconv.AppendInt(b, int64(cpu), 10)
		if isSet(cpu + 1) {
			for isSet(cpu + 1) {
				cpu++
			}
			b = strconv.AppendInt(append(b, '-'), int64(cpu), 10)
		}
	}
	return b
}
