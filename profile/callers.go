package profile

import (
	"github.com/perfrep/perfrep/perfdata"
)

// callers remembers a task's last run of user return addresses, and their
// frames. A thread's next sample mostly has the same outer ones.
//
// The slices are in a stack's order, but are filled from their ends, so that the outer callers stay in place.
type callers struct {
	count     int // of the addresses
	addresses []perfdata.Address
	outward   []int32 // by address: how many frames it and its callers have
	frames    []FrameID
}

func (c callers) emptied() callers { return callers{0, c.addresses, c.outward, c.frames} }

// pushCallers adds the user return addresses that end a chain.
func (sr *stackResolver) pushCallers(task *task, chain []perfdata.Address) {
	if sr.withLocations {
		sr.pushEach(task, perfdata.ModeUser, chain, returnAddress)
		return
	}
	c, chain := &task.callers, chain[:min(len(chain), sr.limit-sr.depth)]
	if len(chain) >= len(c.addresses) {
		c.addresses, c.outward = widened(c.addresses, len(chain)+1), widened(c.outward, len(chain)+1)
	}
	// The last slot stands for no address, and has no frames.
	addresses, outward := c.addresses[len(c.addresses)-1-len(chain):][:len(chain)], c.outward[len(c.outward)-1-len(chain):]
	changed := len(chain) // how many of the inner addresses differ from the last chain's
	for unknown := max(len(chain)-c.count, 0); changed > unknown && addresses[changed-1] == chain[changed-1]; {
		changed--
	}
	runs, frames := sr.runsAt(task, perfdata.ModeUser, chain[:changed], returnAddress), int(outward[changed])
	for i := changed - 1; i >= 0; i-- {
		if run := runs[i]; run&severalFrames != 0 {
			frames = c.prepend(sr.addresses.several(run), frames)
		} else { // prepend, without its call to copy
			if frames++; frames > len(c.frames) {
				c.frames = widened(c.frames, frames)
			}
			c.frames[len(c.frames)-frames] = FrameID(run)
		}
		addresses[i], outward[i] = chain[i], int32(frames)
	}
	c.count = len(chain)
	sr.stack, sr.depth = append(sr.stack, c.frames[len(c.frames)-frames:]...), sr.depth+len(chain)
}

// prepend puts frames before the count that are in use, and returns the new count.
func (c *callers) prepend(frames []FrameID, count int) int {
	if count += len(frames); count > len(c.frames) {
		c.frames = widened(c.frames, count)
	}
	copy(c.frames[len(c.frames)-count:], frames)
	return count
}

// widened returns a copy of s with zeros in front, twice size in all.
func widened[T any](s []T, size int) []T {
	return append(make([]T, 2*size-len(s), 2*size), s...)
}
