package symbols

import (
	"bytes"
	"slices"
)

// traits are what decides among aliases before their names do. Apart from
// repeated, the greater value wins.
type traits uint8

const (
	// repeated marks a symbol that an earlier source most likely had too, as
	// .symtab has those of .dynsym. It loses a tie with that source's symbol,
	// and so the names of both need not be read.
	repeated traits = 1

	weak   traits = 0 << 1
	local  traits = 1 << 1
	global traits = 2 << 1

	typed traits = 1 << 3 // a function or an object, not a bare label
	stub  traits = 1 << 4 // made up for a PLT
)

// maxAliasNameBytes bounds the names that one choice among aliases reads, since
// in a bad file all symbols can share one huge name. Past it, the rest lose.
const maxAliasNameBytes = 1 << 24

// aliases holds the ties between symbols at one place that only their names can
// decide. Names are scattered over a large file, so they are compared only when
// the symbol is looked up. Until then its ID is that of a tie.
type aliases []aliasTie

// An aliasTie is between a symbol and what came before it: a symbol or another tie.
type aliasTie struct{ later, earlier uint32 }

// tieID marks an ID that is an index into aliases.
const tieID = maxID + 1

// last returns the symbol that was added last of those that id stands for.
func (a aliases) last(id uint32) uint32 {
	if id >= tieID {
		return a[id-tieID].later
	}
	return id
}

// best returns the name that perf shows for the given ID.
func (a aliases) best(names nameSource, id uint32) []byte {
	best := names.name(a.last(id))
	for read := 0; id >= tieID && read < maxAliasNameBytes; {
		id = a[id-tieID].earlier
		earlier := names.name(a.last(id))
		if read += len(earlier) + 1; !isPreferredName(best, earlier) {
			best = earlier
		}
	}
	return best
}

// dropAliases keeps the best of each run of symbols with the same start.
func (b *builder) dropAliases() {
	b.aliases = slices.Grow(b.aliases, countAliases(b.entries))
	kept := 0
	for _, e := range b.entries {
		if kept == 0 || b.entries[kept-1].start != e.start {
			b.entries[kept] = e
			kept++
			continue
		}
		if (e.traits()^b.entries[kept-1].traits())&repeated == 0 {
			b.shared = append(b.shared, e.start)
		}
		if b.replaces(&e, b.entries[kept-1]) {
			b.entries[kept-1] = e
		}
	}
	b.entries, b.sorted = b.entries[:kept], kept
}

func countAliases(sorted []entry) (n int) {
	for i := 1; i < len(sorted); i++ {
		if sorted[i].start == sorted[i-1].start {
			n++
		}
	}
	return n
}

// replaces reports whether later takes the place of its earlier alias. If
// that is for their names to decide, later comes to stand for both.
func (b *builder) replaces(later *entry, earlier entry) bool {
	l, e := later.traits(), earlier.traits()
	switch {
	case (later.size == 0) != (earlier.size == 0):
		return earlier.size == 0
	case l&^repeated != e&^repeated:
		return l > e
	case l&repeated > e&repeated, b.nameBudget < 0:
		return false
	case later.size == earlier.size:
		b.aliases = append(b.aliases, aliasTie{later.id(), earlier.id()})
		later.tag = uint32(l)<<idBits | tieID | uint32(len(b.aliases)-1)
		return true
	}
	laterName, earlierName := b.names.name(later.id()), b.aliases.best(b.names, earlier.id())
	b.nameBudget -= len(laterName) + len(earlierName)
	return isPreferredName(laterName, earlierName)
}

// isPreferredName prefers fewer leading underscores, then the longer name, then
// anything to the aliases that old kernels made for their system calls.
func isPreferredName(later, earlier []byte) bool {
	if l, e := leadingUnderscores(later), leadingUnderscores(earlier); l != e {
		return l < e
	}
	if len(later) != len(earlier) {
		return len(later) > len(earlier)
	}
	return bytes.HasPrefix(earlier, []byte("SyS")) || bytes.HasPrefix(earlier, []byte("compat_SyS"))
}

func leadingUnderscores(name []byte) int { return len(name) - len(bytes.TrimLeft(name, "_")) }
