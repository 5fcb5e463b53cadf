package inflate

import "math/bits"

const (
	tableBits = 11
	tableSize = 1 << tableBits
	maxWidth  = 15

	endOfBlock   = 256
	maxLiterals  = 288
	maxDistances = 32
)

// A symbol is what a code word means. From the lowest byte up it holds its width
// with any extra bits, its width without them along with flags, and a base value.
// One that has no flag is invalid.
type symbol uint32

const (
	isLiteral symbol = 1 << (12 + iota)
	isNumber         // a length or a distance
	isEnd
)

func (s symbol) width() uint { return uint(s & 63) }
func (s symbol) base() int   { return int(s >> 16) }

// number adds the extra bits to the base, given input that starts at the code word.
func (s symbol) number(input uint64) int {
	return s.base() + int(input&(1<<s.width()-1)>>(s>>8&15))
}

func numberSymbol(base, extra int) symbol { return symbol(base<<16|extra) | isNumber }

func codeLengthSymbol(i int) symbol { return symbol(i<<16) | isLiteral }

func literalSymbol(i int) symbol {
	switch n := i - endOfBlock - 1; {
	case i < endOfBlock:
		return codeLengthSymbol(i)
	case i == endOfBlock:
		return isEnd
	case n < 8:
		return numberSymbol(3+n, 0)
	case n < 28:
		return numberSymbol(3+(4+n%4)<<(n/4-1), n/4-1)
	case n == 28:
		return numberSymbol(258, 0)
	}
	return 0
}

func distanceSymbol(i int) symbol {
	switch {
	case i < 4:
		return numberSymbol(1+i, 0)
	case i < 30:
		return numberSymbol(1+(2+i%2)<<(i/2-1), i/2-1)
	}
	return 0
}

// A code is a canonical Huffman code.
type code struct {
	table [tableSize]symbol // by the next bits of input; 0 if the word is longer

	sorted       [maxLiterals]symbol // in the order of their words
	first, count [maxWidth + 1]int   // the words of each width
	start        [maxWidth + 1]int   // where those are in sorted
}

// build reports false if the lengths leave no room for all words.
func (c *code) build(lengths []uint8, symbolOf func(int) symbol) bool {
	clear(c.table[:])
	clear(c.count[:])
	for _, width := range lengths {
		c.count[width]++
	}
	c.count[0] = 0
	for w := 1; w <= maxWidth; w++ {
		c.first[w], c.start[w] = 2*(c.first[w-1]+c.count[w-1]), c.start[w-1]+c.count[w-1]
		if c.first[w]+c.count[w] > 1<<w {
			return false
		}
	}
	var used [maxWidth + 1]int
	for i, w := range lengths {
		if w == 0 {
			continue
		}
		s := symbolOf(i) + symbol(w)<<8 + symbol(w)
		c.sorted[c.start[w]+used[w]] = s
		if w <= tableBits {
			for at := int(bits.Reverse16(uint16(c.first[w]+used[w])) >> (16 - w)); at < tableSize; at += 1 << w {
				c.table[at] = s
			}
		}
		used[w]++
	}
	return true
}

// long decodes a word that is too long for the table.
func (c *code) long(input uint64) symbol {
	word := int(bits.Reverse16(uint16(input)))
	for w := tableBits + 1; w <= maxWidth; w++ {
		if i := word>>(16-w) - c.first[w]; uint(i) < uint(c.count[w]) {
			return c.sorted[c.start[w]+i]
		}
	}
	return 0
}

func (d *Decoder) useFixedCodes() bool {
	var lengths [maxLiterals + maxDistances]uint8
	i := 0
	for _, run := range [...]struct{ end, width int }{{144, 8}, {256, 9}, {280, 7}, {maxLiterals, 8}, {len(lengths), 5}} {
		for ; i < run.end; i++ {
			lengths[i] = uint8(run.width)
		}
	}
	return d.useCodes(lengths[:], maxLiterals)
}

func (d *Decoder) useCodes(lengths []uint8, literals int) bool {
	return d.literals.build(lengths[:literals], literalSymbol) && d.distances.build(lengths[literals:], distanceSymbol)
}

// readCodes reads the lengths of a block's words, which have a code of their own.
func (d *Decoder) readCodes() bool {
	const repeatLast, fewZeros, manyZeros = 16, 17, 18
	order := [...]uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
	literals, distances, stated := 257+int(d.take(5)), 1+int(d.take(5)), 4+d.take(4)
	var own [len(order)]uint8
	for _, i := range order[:stated] {
		own[i] = uint8(d.take(3))
	}
	if !d.literals.build(own[:], codeLengthSymbol) {
		return false
	}
	lengths := make([]uint8, 0, maxLiterals+maxDistances)
	for len(lengths) < literals+distances {
		d.refill()
		s := d.literals.table[d.bits%tableSize]
		d.take(s.width())
		width, times := uint8(s.base()), uint(1)
		switch {
		case s == 0, width == repeatLast && len(lengths) == 0:
			return false
		case width == repeatLast:
			width, times = lengths[len(lengths)-1], 3+d.take(2)
		case width == fewZeros:
			width, times = 0, 3+d.take(3)
		case width == manyZeros:
			width, times = 0, 11+d.take(7)
		}
		for range times {
			lengths = append(lengths, width)
		}
	}
	return len(lengths) == literals+distances && d.useCodes(lengths, literals)
}
