package dso

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/perfrep/perfrep/internal/dev/property"
	"github.com/perfrep/perfrep/perfdata"
)

func TestEveryVersionOfASpaceEqualsAPageTable(t *testing.T) {
	const size = 300
	type page struct {
		file   *File
		offset Offset
	}
	property.Check(t, func(t *rapid.T) {
		var table [size]page
		for a := range table {
			table[a].offset = Offset(a)
		}
		versions, tables := []*space{nil}, [][size]page{table}
		for i := range rapid.IntRange(1, 2*mergeWidth*mergeWidth).Draw(t, "mmaps") {
			start := rapid.IntRange(0, size-20).Draw(t, "start")
			end := start + rapid.IntRange(0, 20).Draw(t, "size")
			m := Mapping{Start: perfdata.Address(start), End: perfdata.Address(end), Offset: Offset(1000 * i), File: &File{}}
			for a := start; a < end; a++ {
				table[a] = page{m.File, m.Offset + Offset(a-start)}
			}
			versions, tables = append(versions, versions[i].with(m)), append(tables, table)
		}
		for _, v := range []int{rapid.IntRange(0, len(versions)-1).Draw(t, "version"), len(versions) - 1} {
			for a := range perfdata.Address(size) {
				m := versions[v].find(a)
				if a < m.Start || a >= m.End {
					t.Fatalf("version %d: %+v doesn't hold %d", v, m, a)
				}
				// Workers cache the whole range, so all of it must be right.
				for b := m.Start; b < min(m.End, size); b++ {
					if got := (page{m.File, m.OffsetOf(b)}); got != tables[v][b] {
						t.Fatalf("version %d: %+v is wrong at %d", v, m, b)
					}
				}
			}
		}
	})
}

func TestChildrenShareTheMergesOfTheirParent(t *testing.T) {
	const children, mmaps = 20, 3
	pageAt := func(i int) Mapping {
		return Mapping{Start: perfdata.Address(i), End: perfdata.Address(i + 1), File: &File{}}
	}
	var parent *space
	for size := range 2*mergeWidth*mergeWidth + 2*mergeWidth {
		parent = parent.with(pageAt(size))
		seen, stored := map[*space]bool{}, 0
		for range children {
			child := parent
			for i := range mmaps {
				child = child.with(pageAt(size + 1 + i))
			}
			for s := child; s != nil && !seen[s]; s = s.older {
				seen[s], stored = true, stored+len(s.layer)
			}
		}
		if most := size + 1 + children*(mmaps+mergeWidth); stored > most {
			t.Fatalf("the children of a parent with %d mappings store %d, want at most %d", size+1, stored, most)
		}
	}
}
