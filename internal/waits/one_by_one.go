package waits

import "github.com/perfrep/perfrep/profile"

// OutsideScheduler returns the sample of a wait as [Read] counts it, without the frames that every wait has.
func (j *Join) OutsideScheduler(s profile.ResolvedSample) profile.ResolvedSample {
	frames := frameTable{stream: j.stream}
	s.Frame, s.Stack = frames.outsideScheduler(s.Frame, s.Stack)
	return s
}

// Cut returns how many waits were shortened or left out before they were given, since records were lost.
func (j *Join) Cut() int { return j.cut }
