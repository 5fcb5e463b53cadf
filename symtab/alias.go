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

// maxAliasNameBytes bounds the names that one table reads to decide among
// aliases, since in a bad file all symbols can share one huge name. Past it,
// the earlier symbol wins.
const maxAliasNameBytes = 1 << 30

// dropAliases keeps the best of each run of symbols with the same start.
func (b *builder) dropAliases() {
	kept := 0
	for _, e := range b.entries {
		switch {
		case kept == 0 || b.entries[kept-1].start != e.start:
			b.entries[kept] = e
			kept++
		case b.beats(e, b.entries[kept-1]):
			b.entries[kept-1] = e
		}
	}
	b.entries, b.sorted = b.entries[:kept], kept
}

// beats reports whether perf shows later rather than its earlier alias.
func (b *builder) beats(later, earlier entry) bool {
	l, e := later.traits(), earlier.traits()
	switch {
	case (later.size == 0) != (earlier.size == 0):
		return earlier.size == 0
	case l&^repeated != e&^repeated:
		return l > e
	case l&repeated > e&repeated, b.nameBudget < 0:
		return false
	}
	laterName, earlierName := b.names.name(later.id()), b.names.name(earlier.id())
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
