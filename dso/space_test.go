package dso

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/perfrep/perfrep/perfdata"
)

func TestEveryVersionOfASpaceEqualsAPageTable(t *testing.T) {
	const size = 300
	type page struct {
		file   *File
		offset Offset
	}
	rapid.Check(t, func(t *rapid.T) {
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
