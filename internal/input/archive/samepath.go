package archive

import (
	"encoding/hex"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/perfdata"
)

// noSuchID is a build ID that no file has.
const noSuchID perfdata.BuildID = "not in the archive"

// A pathGroup is the entries that have one key: files that were mapped from the same path.
type pathGroup struct {
	first     *entry
	instances map[string]*entry
	differ    bool   // they are not all the same file
	atPath    string // the member with no build ID that gets the recorded path
}

func (g *pathGroup) add(e *entry) {
	g.instances[e.Instance] = e
	g.differ = g.differ || e.Binary != g.first.Binary
	if g.atPath == "" && e.FoundID == "" {
		g.atPath = e.Binary
	}
}

// entryOf returns the entry of f, or nil.
//
// Where the recording machine told files at one path apart by inode and date,
// no other machine can. So f is then given the build ID of the file that was
// found for it, or one that keeps it from taking another's from the same path.
func (t *Tree) entryOf(f *dso.File) *entry {
	if e, ok := t.pinned[f]; ok {
		return e
	}
	group := t.archive.entries[keyOf(f)]
	if group == nil {
		return t.archive.foundAs(f)
	}
	if !group.differ {
		return group.first
	}
	e := group.instances[f.Instance()]
	switch {
	case e != nil && e.FoundID != "":
		id, _ := hex.DecodeString(e.FoundID) // a bad one matches nothing
		e = new(*e)
		e.BuildID, f.BuildID = e.FoundID, perfdata.BuildID(id)
	case e == nil || e.Binary == "":
		f.BuildID = noSuchID
	case e.Binary != group.atPath:
		e, f.BuildID = nil, noSuchID
	}
	t.pinned[f] = e
	return e
}

// foundAs returns the entry of a file that an earlier Tree gave its build ID, or nil.
func (a *Archive) foundAs(f *dso.File) *entry {
	k := keyOf(f)
	id := k.BuildID
	k.BuildID = ""
	if group := a.entries[k]; group != nil && group.differ && id != "" {
		for _, e := range group.instances {
			if e.FoundID == id {
				e = new(*e)
				e.BuildID = id
				return e
			}
		}
	}
	return nil
}
