// Package inflate decodes a zlib stream (RFC 1950 and 1951) from one slice into
// another, as far as it is asked to. With both in memory it needs no window and
// no byte-wise reader, which makes it faster than the streaming libraries on
// debug sections; see the benchmark. It does not verify the checksum, which is
// of no use to a reader that stops early.
package inflate

import (
	"encoding/binary"
	"errors"
)

// ErrDamaged is the error for input that is not a zlib stream of the stated size.
var ErrDamaged = errors.New("damaged zlib stream")

// A Decoder is a stream that is partly decoded.
type Decoder struct {
	bitReader
	out   []byte
	done  int
	ended bool
	err   error

	literals, distances code
}

// New returns a Decoder that fills out from in.
func New(out, in []byte) *Decoder {
	const deflate, presetDictionary = 8, 0x20
	d := &Decoder{bitReader: bitReader{in: in, pos: 2}, out: out}
	if len(in) < 2 || in[0]&0xf != deflate || in[1]&presetDictionary != 0 || binary.BigEndian.Uint16(in)%31 != 0 {
		d.err = ErrDamaged
	}
	return d
}

// Fill decodes whole blocks until n bytes are there, and returns how many are.
// It never again writes to those.
func (d *Decoder) Fill(n int) (int, error) {
	for d.err == nil && d.done < n {
		start := d.done
		if d.ended || !d.block() || d.overrun() {
			d.done, d.err = start, ErrDamaged
		}
	}
	return d.done, d.err
}

func (d *Decoder) block() bool {
	const stored, fixed, dynamic = 0, 1, 2
	d.ended = d.take(1) == 1
	switch d.take(2) {
	case stored:
		return d.copyStored()
	case fixed:
		return d.useFixedCodes() && d.decodeSymbols()
	case dynamic:
		return d.readCodes() && d.decodeSymbols()
	}
	return false
}

func (d *Decoder) copyStored() bool {
	d.take(d.count % 8)
	size, check := int(d.take(16)), int(d.take(16))
	from := d.pos - int(d.count/8)
	if size^check != 0xffff || size > len(d.in)-from || size > len(d.out)-d.done {
		return false
	}
	d.done += copy(d.out[d.done:], d.in[from:from+size])
	d.pos, d.bits, d.count = from+size, 0, 0
	return true
}

// decodeSymbols is the hot loop, so it keeps the reader's state in variables.
func (d *Decoder) decodeSymbols() bool {
	in, pos, bits, count := d.in, d.pos, d.bits, d.count
	out, done := d.out, d.done
	for {
		// A length and a distance with their extra bits take 48 at most.
		if pos+8 <= len(in) {
			bits |= binary.LittleEndian.Uint64(in[pos:pos+8]) << (count & 63)
			pos, count = pos+int((63-count)/8), count|56
		} else {
			d.pos, d.bits, d.count = pos, bits, count
			d.refill()
			pos, bits, count = d.pos, d.bits, d.count
		}
		s := d.literals.table[bits%tableSize]
		if s&isLiteral != 0 && done+3 <= len(out) {
			three := out[done : done+3]
			three[0], done, bits, count = byte(s.base()), done+1, bits>>s.width(), count-s.width()
			if s = d.literals.table[bits%tableSize]; s&isLiteral != 0 {
				three[1], done, bits, count = byte(s.base()), done+1, bits>>s.width(), count-s.width()
				if s = d.literals.table[bits%tableSize]; s&isLiteral != 0 {
					three[2], done, bits, count = byte(s.base()), done+1, bits>>s.width(), count-s.width()
				}
			}
			continue
		}
		if s == 0 {
			s = d.literals.long(bits)
		}
		if s&isNumber == 0 {
			bits, count = bits>>s.width(), count-s.width()
			if s&isLiteral == 0 || done >= len(out) {
				d.pos, d.bits, d.count, d.done = pos, bits, count, done
				return s&isEnd != 0
			}
			out[done], done = byte(s.base()), done+1
			continue
		}
		length := s.number(bits)
		bits, count = bits>>s.width(), count-s.width()
		if s = d.distances.table[bits%tableSize]; s == 0 {
			s = d.distances.long(bits)
		}
		from, end := done-s.number(bits), done+length
		bits, count = bits>>s.width(), count-s.width()
		if s&isNumber == 0 || from < 0 || end > len(out) {
			return false
		}
		// Most matches are short, and what is copied in excess is overwritten later.
		if length <= 16 && from+length <= done && done+16 <= len(out) {
			*(*[16]byte)(out[done : done+16]) = [16]byte(out[from : from+16])
			done = end
		}
		for done < end {
			done += copy(out[done:end], out[from:done])
		}
	}
}

// A bitReader yields zeros after the end of its input.
type bitReader struct {
	in    []byte
	pos   int
	bits  uint64
	count uint // of the bits that are valid
}

func (r *bitReader) refill() {
	for ; r.count < 56; r.pos, r.count = r.pos+1, r.count+8 {
		if r.pos < len(r.in) {
			r.bits |= uint64(r.in[r.pos]) << r.count
		}
	}
}

func (r *bitReader) take(n uint) uint {
	r.refill()
	value := uint(r.bits & (1<<n - 1))
	r.bits, r.count = r.bits>>n, r.count-n
	return value
}

func (r *bitReader) overrun() bool { return r.pos-int(r.count/8) > len(r.in) }
