// Package addr gives each kind of address its own type, so that the compiler
// catches the mixing of them. Public packages re-export the ones they use.
package addr

// Virtual is an address in the memory of a process or of the kernel.
type Virtual uint64

// Offset is a position in a mapped file. Code that has no file (the kernel,
// JIT output) uses its virtual address as its offset.
type Offset uint64

// ELF is an address as an ELF file's own tables state it, before loading.
type ELF uint64
