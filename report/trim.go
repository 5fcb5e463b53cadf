package report

import (
	"slices"

	"github.com/perfrep/perfrep/internal/sys/parallel"
	"github.com/perfrep/perfrep/profile"
)

// A trimmer takes from stacks what IgnoreCallees and DropUnresolved ask for.
type trimmer struct {
	*nameTable
	ignoresCallees []bool // by frame: whether IgnoreCallees matches; nil without it
	kept           []profile.FrameID
}

func (nt *nameTable) newTrimmer() trimmer {
	return trimmer{nameTable: nt, ignoresCallees: nt.matchIgnoreCallees()}
}

func (nt *nameTable) matchIgnoreCallees() []bool {
	if nt.options.IgnoreCallees == nil {
		return nil
	}
	matches := make([]bool, len(nt.frames))
	_ = parallel.Each(len(matches), func(from, to int) error {
		for i := from; i < to; i++ {
			matches[i] = nt.profile.Frames[i].Symbol != "" && nt.options.IgnoreCallees.MatchString(nt.frames[i].location.Name)
		}
		return nil
	})
	return matches
}

// stackOf returns the frame that a sample counts for, and its stack.
func (t *trimmer) stackOf(s *profile.Sample) (profile.FrameID, []profile.FrameID) {
	if t.ignoresCallees == nil && !t.options.DropUnresolved {
		return s.Frame, s.Stack
	}
	return t.trimmedStackOf(s)
}

func (t *trimmer) trimmedStackOf(s *profile.Sample) (own profile.FrameID, stack []profile.FrameID) {
	own, stack = s.Frame, s.Stack
	if t.drops(own) {
		return own, nil
	}
	for i := len(stack) - 1; i >= 0 && t.ignoresCallees != nil; i-- {
		if t.ignoresCallees[stack[i]] {
			own, stack = stack[i], stack[i:]
			break
		}
	}
	t.kept = slices.DeleteFunc(append(t.kept[:0], stack...), t.drops)
	return own, t.kept
}
