package dso

import (
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/obj/elffile"
	"github.com/perfrep/perfrep/perfdata"
)

// This file recognizes text that a program has copied into anonymous memory at
// its own address, to get huge pages. A recording has no munmap records, so that
// looks just like JIT code in the place of a library that was unloaded. Only
// files that can't be unloaded keep their names.

// hugePage is the least size of a huge page on x86 and arm64 with 4 KB pages.
const hugePage = 2 << 20

// maxStartupText bounds the work for a program that never maps a C library.
const maxStartupText = 512

// A startup is the text that a program mapped before it could call dlopen. No
// query looks at it, so it needs no history. It is nil if nothing is known.
type startup struct {
	text   []textMapping // the executable's comes first
	execed bool          // the exec was recorded
	linked bool          // the C library is mapped, so the libraries in text were needed at the start
}

// A textMapping is an executable mapping of a Binary. A loader maps a file's first
// segment with the size of them all, so the mapping may reach over .bss, where a JIT
// compiler can have its buffer.
type textMapping struct {
	Mapping
	exact bool // it is known to end with the text
}

func (s *startup) addText(m textMapping) {
	// A dynamic linker that comes after the C library shows that a static program called dlopen.
	if s != nil && s.linked && isInterpreter(m) && !slices.ContainsFunc(s.text, isInterpreter) {
		executable := s.text[0].File
		s.text = slices.DeleteFunc(s.text, func(m textMapping) bool { return m.File != executable })
	}
	if s == nil || s.linked || len(s.text) == maxStartupText {
		return
	}
	if s.execed || len(s.text) == 0 || s.text[0].File == m.File {
		s.text, s.linked = append(s.text, m), s.execed && isCLibrary(m.File.Name)
	}
}

// addData notes where a file's text ends, if the recording has mappings of data.
func (s *startup) addData(m Mapping) {
	if s == nil || len(s.text) == 0 {
		return
	}
	if last := &s.text[len(s.text)-1]; !last.exact && last.File == m.File && m.Start > last.Start {
		last.End, last.exact = min(last.End, m.Start), true
	}
}

func isInterpreter(m textMapping) bool {
	return strings.HasPrefix(m.File.Name, "ld-") || strings.HasPrefix(m.File.Name, "ld.so") || strings.HasPrefix(m.File.Name, "ld64.so")
}

func isCLibrary(name string) bool {
	return strings.HasPrefix(name, "libc.so") || strings.HasPrefix(name, "libc-2.")
}

// isExecutable allows for a process that was attached to, and whose executable
// has no text left in its file: the first file is then a library.
func (s *startup) isExecutable(file *File) bool {
	return s != nil && len(s.text) > 0 && file == s.text[0].File && (s.execed || !elffile.IsLibraryName(file.Name))
}

// mapAnonymous returns before with a mapping of anonymous code added. Where that
// covers the text of s, it is taken for a copy, and the text stays.
func (s *startup) mapAnonymous(before *space, code Mapping, hugeTLB bool) *space {
	after := before.with(code)
	if s == nil {
		return after
	}
	for _, original := range s.text {
		if !s.linked && !s.isExecutable(original.File) {
			break
		}
		text := original.within(code.Start, code.End)
		if text.Start >= text.End || !original.exact && !hugeTLB && (code.Start|code.End)%hugePage != 0 {
			continue
		}
		// Where mappings of data are recorded, the copy is first seen as such.
		if now := before.find(text.Start); continues(text, now) || now.File != nil && now.File.Kind == Anon {
			after = after.with(text)
		}
	}
	return after
}

// continues reports whether two mappings put one file at the same addresses.
func continues(a, b Mapping) bool {
	return a.File == b.File && a.OffsetOf(b.Start) == b.Offset
}

// fillText is for the mappings of a process that was attached to, which come in
// order of address and show remapped text as a hole in its file. It returns
// mapped, whose last mapping is m, with such a hole before or at m filled.
func (s *startup) fillText(mapped *space, m Mapping) *space {
	lower := mapped.find(m.Start - 1)
	// What follows the executable's data, not its text, is .bss.
	if m.File.Kind == JIT && s.isExecutable(lower.File) && s.text[len(s.text)-1].End == m.Start {
		return mapped.with(lower.movedTo(m.Start, m.End))
	}
	followsHole := m.File.Kind == Binary && lower.File != nil && lower.File.Kind == JIT && m.Offset >= Offset(m.Start-lower.Start)
	if followsHole && (s.isExecutable(m.File) || continues(m, mapped.find(lower.Start-1))) {
		return mapped.with(m.movedTo(lower.Start, m.Start))
	}
	return mapped
}

// movedTo returns what m would show from start to end, if it reached there.
func (m Mapping) movedTo(start, end perfdata.Address) Mapping {
	return Mapping{Start: start, End: end, Offset: m.OffsetOf(start), File: m.File}
}
