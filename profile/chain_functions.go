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
	atHand    bool // its file could be read, or it is JIT code
	inProgram bool // and not in a library
	isMain    bool // it is C's main, or runs a thread in Go
}

func (f function) mayLackFramePointer() bool {
	return f.atHand && f.kind != cfi.WithFramePointer && f.kind != cfi.OutermostFrame
}

// functionKinds describes each frame when it is first asked for.
type functionKinds struct {
	files     *fileSet
	frames    *frameSet
	traits    byFrame[frameTraits]
	functions byFrame[function] // without a file until it is known
	machine   cfi.Machine
}

type frameTraits struct{ known, inUser, inlined bool }

func (k *functionKinds) isInlined(frame FrameID) bool { return k.traitsOf(frame).inlined }
func (k *functionKinds) isInUser(frame FrameID) bool  { return k.traitsOf(frame).inUser }

func (k *functionKinds) traitsOf(frame FrameID) frameTraits {
	if !k.traits.at(frame).known {
		key := k.frames.key(frame)
		k.traits.set(frame, frameTraits{true, key.region.mode() == perfdata.ModeUser, key.inlined != ""})
	}
	return k.traits[frame]
}

func (k *functionKinds) function(frame FrameID) function {
	if k.functions.at(frame).file == nil {
		at := k.frames.key(frame).place
		s := k.files.at(at)
		k.functions.set(frame, mmap.OrElse(function{file: s}, func() function { return k.describe(s, at) }))
	}
	return k.functions[frame]
}

func (k *functionKinds) describe(s *sampledFile, at place) function {
	f := function{file: s, isCode: s.file != nil && !s.is(dso.Anon), atHand: s.is(dso.JIT)}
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
	if f.atHand = binary.file != nil; !f.atHand {
		return f
	}
	if pc, ok := binary.file.Loads.Address(at.offset); ok {
		if fde, ok := binary.table.FindInBinary(pc); ok {
			f.kind = k.machine.FrameKind(&fde, binary.file.Machine)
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

// A byFrame has a value for each FrameID, and grows as frames are met.
type byFrame[T any] []T

func (b byFrame[T]) at(id FrameID) (value T) {
	if int(id) < len(b) {
		return b[id]
	}
	return value
}

func (b *byFrame[T]) set(id FrameID, value T) {
	*b = append(*b, make([]T, max(int(id)+1-len(*b), 0))...)
	(*b)[id] = value
}
