package report

import (
	"runtime"

	"github.com/perfrep/perfrep/internal/sys/parallel"
	"github.com/perfrep/perfrep/profile"
)

const (
	// maxParts is low because each part may make an entry for every row.
	maxParts = 4
	// minPart is enough samples to repay a part's tables.
	minPart = 8192
)

// A part is the samples whose stacks one goroutine folds, grouped by origin.
type part struct {
	groups []group
	// room is the space that its chains take; see [chains.nodes].
	room int
}

// A group is samples of one origin.
type group struct {
	origin  int32
	samples []int32 // indexes in the profile
}

// divideSamples cuts the samples into parts. Several origins may be equal.
func divideSamples(samples []profile.Sample) ([]part, []origin) {
	parts := make([]part, min(runtime.GOMAXPROCS(0), maxParts, 1+len(samples)/minPart))
	origins := make([][]origin, len(parts))
	parallel.Together(len(parts), func(i int) {
		parts[i], origins[i] = groupByOrigin(samples, len(samples)*i/len(parts), len(samples)*(i+1)/len(parts))
	})
	var all []origin
	for i, p := range parts {
		for g := range p.groups {
			p.groups[g].origin = int32(len(all) + g)
		}
		all = append(all, origins[i]...)
	}
	return parts, all
}

// groupByOrigin is a counting sort. It returns each group's origin beside it.
func groupByOrigin(samples []profile.Sample, from, to int) (part, []origin) {
	var (
		p       part
		origins originNumbering
		sizes   []int
	)
	numbers := make([]int32, to-from)
	for i := range numbers {
		s := &samples[from+i]
		o := origins.of(originOf(s))
		if int(o) == len(sizes) {
			sizes = append(sizes, 0)
		}
		numbers[i] = o
		sizes[o]++
		p.room += len(s.Stack) + 1
	}
	p.groups = make([]group, len(sizes))
	space := make([]int32, len(numbers))
	for o, size := range sizes {
		p.groups[o].samples, space = space[:0:size], space[size:]
	}
	for i, o := range numbers {
		p.groups[o].samples = append(p.groups[o].samples, int32(from+i))
	}
	return p, origins.Values
}
