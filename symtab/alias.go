package symtab

import "bytes"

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

// aliases links the ID of a symbol to that of the one before it at the same
// place, where only their names can decide between them. Names are scattered
// over a large file, so they are compared only when the symbol is looked up.
type aliases map[uint32]uint32

// best returns the name that perf shows for the symbol with the given ID.
func (a aliases) best(names nameSource, id uint32) []byte {
	best := names.name(id)
	for read := 0; read < maxAliasNameBytes; {
		var more bool
		if id, more = a[id]; !more {
			break
		}
		earlier := names.name(id)
		if read += len(earlier) + 1; !nameBeats(best, earlier) {
			best = earlier
		}
	}
	return best
}

// dropAliases keeps the best of each run of symbols with the same start.
func (b *builder) dropAliases() {
	kept := 0
	for _, e := range b.entries {
		switch {
		case kept == 0 || b.entries[kept-1].start != e.start:
			b.entries[kept] = e
			kept++
		case b.replaces(e, b.entries[kept-1]):
			b.entries[kept-1] = e
		}
	}
	b.entries, b.sorted = b.entries[:kept], kept
}

// replaces reports whether later takes the place of its earlier alias.
func (b *builder) replaces(later, earlier entry) bool {
	l, e := later.traits(), earlier.traits()
	switch {
	case (later.size == 0) != (earlier.size == 0):
		return earlier.size == 0
	case l&^repeated != e&^repeated:
		return l > e
	case l&repeated > e&repeated, b.nameBudget < 0:
		return false
	case later.size == earlier.size:
		b.aliases[later.id()] = earlier.id()
		return true
	}
	laterName, earlierName := b.names.name(later.id()), b.aliases.best(b.names, earlier.id())
	b.nameBudget -= len(laterName) + len(earlierName)
	return nameBeats(laterName, earlierName)
}

// nameBeats prefers fewer leading underscores, then the longer name, then
// anything to the aliases that old kernels made for their system calls.
func nameBeats(later, earlier []byte) bool {
	if l, e := leadingUnderscores(later), leadingUnderscores(earlier); l != e {
		return l < e
	}
	if len(later) != len(earlier) {
		return len(later) > len(earlier)
	}
	return bytes.HasPrefix(earlier, []byte("SyS")) || bytes.HasPrefix(earlier, []byte("compat_SyS"))
}

func leadingUnderscores(name []byte) int { return len(name) - len(bytes.TrimLeft(name, "_")) }
