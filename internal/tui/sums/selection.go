package sums

import (
	"strings"

	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// A Selection says which samples count, within the options' filter. Each of its parts does what an option does.
type Selection struct {
	Event    int
	Children bool
	Relative bool   // --percentage relative
	Text     string // the report's operand

	File, Comm, Thread Zoom // --dsos, --comms and --tid
}

// A Zoom allows one value of a key. The zero Zoom allows all.
type Zoom struct {
	Name string
	On   bool
	rank uint32
}

func (z *Zoom) allows(rank uint32) bool { return !z.On || z.rank == rank }

// ZoomTo returns the zoom to the value that an origin, or a frame, has for a key.
func (p *Profile) ZoomTo(key report.Field, origin int32, frame profile.FrameID) Zoom {
	row := p.index.Row(origin, frame)
	return Zoom{row.Text(key), true, p.rank(key).of(&Row{Origin: origin, Frame: frame})}
}

// A filter is a selection, worked out for each origin and place.
type filter struct {
	Selection
	origins, places []bool
}

func (p *Profile) newFilter(s Selection) *filter {
	f := &filter{s, make([]bool, len(p.origins)), make([]bool, len(p.places))}
	for i, o := range p.origins {
		f.origins[i] = o.shown && s.Comm.allows(o.comm) && s.Thread.allows(o.thread)
	}
	for i := range p.places {
		place := &p.places[i]
		f.places[i] = place.shown && s.File.allows(place.file) && strings.Contains(place.name, s.Text)
	}
	return f
}
