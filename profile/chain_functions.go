package profile

import (
	"strings"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/obj/cfi"
	"github.com/perfrep/perfrep/internal/obj/elffile"
	"github.com/perfrep/perfrep/internal/sys/mmap"
	"github.com/perfrep/perfrep/perfdata"
)

// A function is what a frame means for a chain of frame pointers.
type function struct {
	file      *sampledFile
	kind      cfi.FrameKind
	isCode    bool // and not a stray address
	readable  bool // its file was found, or it is JIT code
	inProgram bool // and not in a library
	isMain    bool // it is C's main, or runs a thread in Go
}

func (f function) mayLackFramePointer() bool {
	return f.readable && f.kind != cfi.WithFramePointer && f.kind != cfi.OutermostFrame
}

// A frameClassifier describes each frame when it is first asked for. It remembers
// the answers, since the frames and the files are behind locks that all workers share.
type frameClassifier struct {
	files     *fileSet
	frames    *frameSet
	traits    denseMap[FrameID, frameTraits]
	functions denseMap[FrameID, *function] // few frames are asked for
	machine   cfi.Machine
}

type frameTraits struct{ known, inUser, inlined bool }

func (c *frameClassifier) isInlined(frame FrameID) bool { return c.traitsOf(frame).inlined }
func (c *frameClassifier) isInUser(frame FrameID) bool  { return c.traitsOf(frame).inUser }

func (c *frameClassifier) traitsOf(frame FrameID) frameTraits {
	if !c.traits.at(frame).known {
		key := c.frames.key(frame)
		c.traits.set(frame, frameTraits{true, key.region.mode() == perfdata.ModeUser, key.inlined != ""})
	}
	return c.traits[frame]
}

func (c *frameClassifier) function(frame FrameID) function {
	if c.functions.at(frame) == nil {
		at := c.frames.key(frame).place
		s := c.files.at(at)
		c.functions.set(frame, new(mmap.OrElse(function{file: s}, func() function { return c.describe(s, at) })))
	}
	return *c.functions[frame]
}

func (c *frameClassifier) describe(s *sampledFile, at place) function {
	f := function{file: s, isCode: s.file != nil && !s.is(dso.Anon), readable: s.is(dso.JIT)}
	if !s.named || !s.is(dso.Binary) {
		return f
	}
	symbol, _ := s.table.Lookup(at.offset)
	f.inProgram, f.isMain = !elffile.IsLibraryName(s.file.Name), symbol.Name == "main"
	if symbol.Plain { // Go has frame pointers, of which its CFI says nothing
		f.kind, f.isMain = cfi.WithFramePointer, strings.HasPrefix(symbol.Name, "runtime.")
		return f
	}
	binary := s.binaryCFI()
	if f.readable = binary.file != nil; !f.readable {
		return f
	}
	if pc, ok := binary.file.Loads.Address(at.offset); ok {
		if fde, ok := binary.table.FindInBinary(pc); ok {
			f.kind = c.machine.FrameKind(&fde, binary.file.Machine)
		}
	}
	return f
}

// binaryCFI is a binary's own call frame information. It is zero if the file can't be had.
type binaryCFI struct {
	file  *elffile.File
	table *cfi.Table
}

func (s *sampledFile) loadBinaryCFI(finder *dso.Finder) binaryCFI {
	file, err := elffile.Parse(s.elfImage(finder))
	if err != nil {
		return binaryCFI{}
	}
	return binaryCFI{file, cfi.New(file, nil)}
}
