package symbols

import (
	"bytes"
	"encoding/binary"
)

// A kallsymsLine is one symbol of a [Kallsyms].
type kallsymsLine struct {
	address Address
	kind    byte // the type letter, in lower case
	name    []byte
	module  []byte // nil in the kernel proper
	id      uint32 // the position of name in the text
}

func (l *kallsymsLine) isCode() bool { return l.kind == 't' || l.kind == 'w' }

// isKept reports whether perf takes the line for a symbol. It drops read-only
// data, assemblers' local and mapping labels, and live patches' references.
func (l *kallsymsLine) isKept() bool {
	if !l.isCode() && l.kind != 'd' && l.kind != 'b' {
		return false
	}
	switch l.name[0] {
	case '$':
		return false
	case '.':
		return !bytes.HasPrefix(l.name, []byte(".L")) && !bytes.HasPrefix(l.name, []byte(".klp.sym."))
	case 'L':
		return !bytes.HasPrefix(l.name, []byte("L0"))
	}
	return true
}

// kallsymsLines steps through a list, allocating nothing.
type kallsymsLines struct {
	kallsymsLine
	text []byte
	at   int
}

func (k Kallsyms) lines() kallsymsLines { return kallsymsLines{text: k} }

// next moves to the next line that is a symbol.
func (s *kallsymsLines) next() bool {
	for s.at < len(s.text) {
		start, line := s.at, s.text[s.at:]
		if end := bytes.IndexByte(line, '\n'); end >= 0 {
			line = line[:end]
		}
		s.at += len(line) + 1
		if s.parse(trimBlanksRight(line), start) {
			return true
		}
	}
	return false
}

// parse reads a line that is at the given position in the text.
func (l *kallsymsLine) parse(line []byte, position int) bool {
	address, rest, ok := cutAddress(trimBlanksLeft(line))
	if !ok || len(rest) == 0 || !isBlank(rest[0]) {
		return false
	}
	if rest = trimBlanksLeft(rest); len(rest) < 3 || !isBlank(rest[1]) {
		return false
	}
	l.address, l.kind = address, rest[0]|('a'-'A')
	rest = trimBlanksLeft(rest[1:])
	l.id = uint32(position + len(line) - len(rest))
	l.name, l.module = cutModule(rest)
	return len(l.name) > 0
}

// cutAddress reads the hexadecimal number that text begins with.
func cutAddress(text []byte) (address Address, rest []byte, ok bool) {
	const maxDigits = 16
	if len(text) > 2 && text[0] == '0' && text[1]|('a'-'A') == 'x' {
		text = text[2:]
	}
	if len(text) > maxDigits && text[maxDigits] == ' ' { // as the kernel writes it
		high, highOK := eightHexDigits(binary.BigEndian.Uint64(text))
		if low, ok := eightHexDigits(binary.BigEndian.Uint64(text[8:])); ok && highOK {
			return Address(high<<32 | low), text[maxDigits:], true
		}
	}
	n := 0
	for ; n < len(text) && hexDigits[text[n]] != 0; n++ {
		address = address<<4 | Address(hexDigits[text[n]]&0xf)
	}
	if n == 0 { // some kernels print a zero so
		rest, ok = bytes.CutPrefix(text, []byte("(null)"))
		return 0, rest, ok
	}
	return address, text[n:], n <= maxDigits
}

// eightHexDigits reads the lower-case digits in the bytes of a word, all at once.
func eightHexDigits(word uint64) (value uint64, ok bool) {
	const each = 0x0101010101010101
	value = word&(0x0f*each) + 9*(word>>6&each)                                // only letters have bit 6, and 'a' ends in 1
	letters := (value + 6*each) >> 4 & each                                    // 1 in each byte from 10 up
	ok = value&(0xf0*each) == 0 && word == value+'0'*each+('a'-'0'-10)*letters // spelled again, they give the word
	value = (value | value>>4) & 0x00ff00ff00ff00ff
	value = (value | value>>8) & 0x0000ffff0000ffff
	return (value | value>>16) & 0xffffffff, ok
}

// hexDigits holds 0x10 plus the value of each hexadecimal digit.
var hexDigits = [256]byte{
	'0': 0x10, 0x11, 0x12, 0x13, 0x14, 0x15, 0x16, 0x17, 0x18, 0x19,
	'A': 0x1a, 0x1b, 0x1c, 0x1d, 0x1e, 0x1f,
	'a': 0x1a, 0x1b, 0x1c, 0x1d, 0x1e, 0x1f,
}

// cutModule splits "name [module]".
func cutModule(text []byte) (name, module []byte) {
	if len(text) == 0 || text[len(text)-1] != ']' {
		return text, nil
	}
	open := bytes.LastIndexByte(text, '[')
	if open < 0 || open > 0 && !isBlank(text[open-1]) {
		return text, nil
	}
	return trimBlanksRight(text[:open]), text[open+1 : len(text)-1]
}

func isBlank(c byte) bool { return c <= ' ' }

func trimBlanksLeft(text []byte) []byte {
	for len(text) > 0 && isBlank(text[0]) {
		text = text[1:]
	}
	return text
}

func trimBlanksRight(text []byte) []byte {
	for len(text) > 0 && isBlank(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}
