package profile

import (
	"slices"

	"github.com/perfrep/perfrep/perfdata"
)

// callers remembers a task's last run of user return addresses, and their
// frames. A thread's next sample mostly has the same outer ones.
//
// The slices run from the outermost caller inward, so that what is shared stays in place.
type callers struct {
	addresses []perfdata.Address
	ends      []int32 // in frames, of each address
	frames    []FrameID
}

func (c callers) emptied() callers { return callers{c.addresses[:0], c.ends[:0], c.frames[:0]} }

// pushCallers adds the user return addresses that end a chain.
func (sr *stackResolver) pushCallers(task *task, chain []perfdata.Address) {
	if sr.withLocations {
		sr.pushEach(task, perfdata.ModeUser, chain, returnAddress)
		return
	}
	c := &task.callers
	shared, known := 0, c.addresses[:min(len(chain), len(c.addresses))]
	for shared < len(known) && known[shared] == chain[len(chain)-1-shared] {
		shared++
	}
	addresses, ends, outward := c.addresses[:shared], c.ends[:shared], c.frames[:c.end(shared)]
	for i, run := range slices.Backward(sr.runsAt(task, perfdata.ModeUser, chain[:len(chain)-shared], returnAddress)) {
		if run&severalFrames == 0 {
			outward = append(outward, FrameID(run))
		} else {
			for _, frame := range slices.Backward(sr.addresses.several(run)) {
				outward = append(outward, frame)
			}
		}
		addresses, ends = append(addresses, chain[i]), append(ends, int32(len(outward)))
	}
	*c = callers{addresses, ends, outward}

	kept := min(len(chain), sr.limit-sr.depth)
	frames, start := c.frames[c.end(len(chain)-kept):], len(sr.stack)
	sr.stack, sr.depth = append(sr.stack, frames...), sr.depth+kept
	reversed := sr.stack[start:][:len(frames)]
	for i, frame := range frames {
		reversed[len(frames)-1-i] = frame
	}
}

// end returns the number of frames that the outermost count addresses have.
func (c *callers) end(count int) int32 {
	if count == 0 {
		return 0
	}
	return c.ends[count-1]
}
