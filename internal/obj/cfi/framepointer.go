package cfi

import "debug/elf"

// A FrameKind tells what a function means for a chain of frame pointers.
type FrameKind uint8

// The kinds of frames.
const (
	UnknownFrame        FrameKind = iota
	Frameless                     // it needs no stack, and leaves the frame pointer alone
	WithFramePointer              // it links its frame into the chain
	WithoutFramePointer           // it has a frame, which is not in the chain
	OutermostFrame                // a thread begins with it
)

// FrameKind runs all of a function's instructions, to tell the kind of its frame.
func (m *Machine) FrameKind(f *FDE, machine elf.Machine) FrameKind {
	const (
		amd64BP, amd64SP = 1 << 6, 1 << 7
		arm64FP, arm64LR = 1 << 29, 1 << 30
	)
	if !m.Run(f, f.End-1) || f.CIE.ReturnAddress >= Columns {
		return UnknownFrame
	}
	var hasFrame, linked bool
	switch machine {
	case elf.EM_X86_64: // a function that realigns the stack finds the CFA by yet another register
		hasFrame, linked = m.Deepest > 8, m.described&amd64BP != 0 && m.bases&^amd64SP != 0
	case elf.EM_AARCH64:
		hasFrame, linked = m.described&arm64LR != 0, m.described&arm64FP != 0
	default:
		return UnknownFrame
	}
	switch {
	case m.Registers[f.CIE.ReturnAddress].Kind == Undefined:
		return OutermostFrame
	case !hasFrame:
		return Frameless
	case linked:
		return WithFramePointer
	}
	return WithoutFramePointer
}
