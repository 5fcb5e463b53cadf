package script

import "github.com/perfrep/perfrep/profile"

// A frameCache holds what a format makes of each of a stream's frames.
type frameCache[T any] struct {
	describe func(profile.FrameID) *T
	all      []*T
}

func (c *frameCache[T]) get(id profile.FrameID) *T {
	if missing := int(id) + 1 - len(c.all); missing > 0 {
		c.all = append(c.all, make([]*T, missing)...)
	}
	if c.all[id] == nil {
		c.all[id] = c.describe(id)
	}
	return c.all[id]
}
