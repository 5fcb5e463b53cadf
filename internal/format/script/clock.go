package script

import "strconv"

// A lineClock turns times into what lines show.
type lineClock struct {
	first, previous uint64

	seconds     uint64
	secondsText []byte // which thousands of lines share
}

func (c *lineClock) since(base TimeBase, now uint64) uint64 {
	if c.first == 0 {
		c.first, c.previous = now, now
	}
	from := [...]uint64{FromFirstLine: c.first, FromLineBefore: c.previous}[base]
	c.previous = max(c.previous, now)
	return now - min(from, now)
}

func (c *lineClock) appendTime(b []byte, nanoseconds uint64, precise bool) []byte {
	if seconds := nanoseconds / 1e9; seconds != c.seconds || c.secondsText == nil {
		c.seconds, c.secondsText = seconds, append(appendRight(c.secondsText[:0], strconv.FormatUint(seconds, 10), 5), '.')
	}
	b = append(b, c.secondsText...)
	if precise {
		return append(appendFraction(b, uint32(nanoseconds%1e9), 9), ": "...)
	}
	return append(appendFraction(b, uint32(nanoseconds%1e9/1e3), 6), ": "...)
}
