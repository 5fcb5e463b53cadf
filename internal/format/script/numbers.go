package script

import (
	"encoding/binary"
	"math/bits"
	"strconv"
)

// These functions do what fmt's widths do, in a tenth of the time.

const blanks = "                                "

func appendBlanks(b []byte, n int) []byte {
	for ; n > 0; n -= len(blanks) {
		b = append(b, blanks[:min(n, len(blanks))]...)
	}
	return b
}

// appendRight is %*s.
func appendRight(b []byte, text string, width int) []byte {
	return append(appendBlanks(b, width-len(text)), text...)
}

// appendDecimal is %*d.
func appendDecimal(b []byte, n uint64, width int) []byte {
	var digits [20]byte
	text := strconv.AppendUint(digits[:0], n, 10)
	return append(appendBlanks(b, width-len(text)), text...)
}

// appendFraction is %0*d for a width of 3, 6 or 9, and a number that has no more digits than that.
func appendFraction(b []byte, n uint32, width int) []byte {
	if width > 3 {
		b, n = appendFraction(b, n/1000, width-3), n%1000
	}
	return append(b, '0'+byte(n/100), '0'+byte(n/10%10), '0'+byte(n%10))
}

// appendHex is %*x.
func appendHex(b []byte, n uint64, width int) []byte {
	size := max((bits.Len64(n)+3)/4, 1)
	b = appendBlanks(b, width-size)
	end := len(b) + size
	n <<= 64 - 4*size
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(b, hexDigits(uint32(n>>32))), hexDigits(uint32(n)))[:end]
}

// hexDigits returns the eight digits of n, a byte each, all worked out at once.
func hexDigits(n uint32) uint64 {
	const ones = 0x0101010101010101
	x := uint64(n)
	x = (x | x<<16) & 0x0000ffff0000ffff
	x = (x | x<<8) & 0x00ff00ff00ff00ff
	x = (x | x<<4) & (0x0f * ones)
	isLetter := (x + 6*ones) >> 4 & ones
	return x + '0'*ones + isLetter*('a'-'0'-10)
}
