package diff

import (
	"fmt"
)

// Pairing says whether each run of the head is tested against the base's of the same number.
type Pairing uint8

// The values of Pairing.
const (
	PairedIfInterleaved Pairing = iota
	Paired
	Unpaired
)

func (c *comparison) pairRuns() error {
	heads := len(c.runs) - c.bases
	if c.Pairing == Paired && c.bases != heads {
		return fmt.Errorf("--paired needs as many runs on each side, but the base has %d and the head %d", c.bases, heads)
	}
	c.result.Paired = c.Pairing == Paired || c.Pairing == PairedIfInterleaved && c.bases == heads && c.areInterleaved()
	return nil
}

// areInterleaved reports whether one machine recorded each pair before the next began.
func (c *comparison) areInterleaved() bool {
	var ended uint64
	for i, base := range c.runs[:c.bases] {
		head := c.runs[c.bases+i]
		if base.host != c.runs[0].host || head.host != base.host || min(base.first, head.first) <= ended ||
			base.first == head.first && base.last == head.last { // one run on both sides
			return false
		}
		ended = max(base.last, head.last)
	}
	return c.bases > 1
}
