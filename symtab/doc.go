// Package symtab names the offsets of the files that package dso finds. It reads
// ELF symbol tables, DWARF, kallsyms, perf maps, jitdump files and Go's pclntab.
//
// A [Loader] has a [Table] for each [dso.File]. [Table.Lookup] gives the symbol at
// an offset, by perf's rules; [Table.AppendFrames] adds inlined calls and source
// lines. Each part of a file is read when it is first needed.
package symtab
