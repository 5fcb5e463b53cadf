package profile

import (
	"cmp"
	"slices"

	"github.com/perfrep/perfrep/dso"
)

// nameFrames fills in p's Frames, ordered by file, mode and offset, and returns
// the frame of each place.
func nameFrames(p *Profile, sources []*source, places []place) []FrameID {
	type visit struct {
		offset dso.Offset
		index  int // in places
	}
	visits := make([][]visit, len(sources)<<modeBits) // by region
	for i, at := range places {
		visits[at.region] = append(visits[at.region], visit{at.offset, i})
	}
	ids := make([]FrameID, len(places))
	for _, s := range inFileOrder(sources, p.Files) {
		if err := s.load(); err != nil {
			if p.Unnamed == nil {
				p.Unnamed = map[*dso.File]error{}
			}
			p.Unnamed[s.file] = err
		}
		for r := regionOf(s, 0); r.sourceID() == s.id; r++ {
			slices.SortFunc(visits[r], func(a, b visit) int { return cmp.Compare(a.offset, b.offset) })
			namer := frameNamer{profile: p, source: s, region: r, symbols: map[dso.Offset]FrameID{}}
			for i, v := range visits[r] {
				if i > 0 && v.offset == visits[r][i-1].offset {
					ids[v.index] = ids[visits[r][i-1].index]
				} else {
					ids[v.index] = namer.frameAt(v.offset)
				}
			}
		}
	}
	return ids
}

// inFileOrder returns the sources in the order of their files, the one without a file first.
func inFileOrder(sources []*source, files []*dso.File) []*source {
	rank := make(map[*dso.File]int, len(files))
	for i, file := range files {
		rank[file] = i + 1
	}
	return slices.SortedFunc(slices.Values(sources), func(a, b *source) int { return cmp.Compare(rank[a.file], rank[b.file]) })
}

// A frameNamer makes the frames of one region.
type frameNamer struct {
	profile *Profile
	source  *source
	region  region
	symbols map[dso.Offset]FrameID // by start
}

func (n *frameNamer) frameAt(offset dso.Offset) FrameID {
	frame := Frame{File: n.source.file, Mode: n.region.mode(), Offset: offset}
	id := FrameID(len(n.profile.Frames))
	if symbol, found := n.source.table.Load().Lookup(offset); found {
		if known, seen := n.symbols[symbol.Start]; seen {
			return known
		}
		frame.Symbol, frame.Offset, n.symbols[symbol.Start] = symbol.Name, symbol.Start, id
	}
	n.profile.Frames = append(n.profile.Frames, frame)
	return id
}
