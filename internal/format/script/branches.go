package script

import (
	"github.com/perfrep/perfrep/perfdata"
)

// branchTypes has perf's words for the values of PERF_BR.
var branchTypes = [16]string{
	"", "COND", "UNCOND", "IND", "CALL", "IND_CALL", "RET", "SYSCALL", "SYSRET", "COND_CALL", "COND_RET", "ERET", "IRQ", "SERROR", "NO_TX",
}

// speculations has perf's words for the values of PERF_BR_SPEC.
var speculations = [4]string{"-", "SPEC_WRONG_PATH", "NON_SPEC_CORRECT_PATH", "SPEC_CORRECT_PATH"}

// appendBranches appends the branch records in the first of the three forms that is wanted.
func (w *textWriter) appendBranches(b []byte, s *perfdata.Sample, fields fieldSet) []byte {
	if !fields.has(branchFields) {
		return b
	}
	for i, branch := range s.Branches {
		if fields.has(fieldBranches) || !fields.has(fieldBranchSymbols) {
			b = append(b, ' ')
		}
		b = w.appendBranchEnd(append(w.appendBranchEnd(b, branch.From, fields), '/'), branch.To, fields)
		b = appendBranchFlags(b, s.BranchFlags[i])
	}
	return b
}

func (w *textWriter) appendBranchEnd(b []byte, address perfdata.Address, fields fieldSet) []byte {
	if fields.has(fieldBranches) && !fields.has(fieldDSO) {
		return appendHex(append(b, "0x"...), uint64(address), 0)
	}
	at := w.stream.Locate(address)
	frame := w.frames.get(at.Frame)
	switch {
	case fields.has(fieldBranches):
		b = appendHex(append(b, "0x"...), uint64(address), 0)
	case fields.has(fieldBranchSymbols):
		b = frame.appendSymbol(b, at.Offset, true)
	default:
		b = appendHex(append(b, "0x"...), uint64(at.Offset), 0)
	}
	if fields.has(fieldDSO) {
		b = frame.appendFile(b, at.Offset, fields.has(fieldDSOOffset))
	}
	return b
}

func appendBranchFlags(b []byte, flags perfdata.BranchFlag) []byte {
	letter := func(bit perfdata.BranchFlag, set, otherwise byte) byte {
		if flags&bit != 0 {
			return set
		}
		return otherwise
	}
	b = append(b, '/', letter(perfdata.BranchPredicted, 'P', letter(perfdata.BranchMispredicted, 'M', '-')),
		'/', letter(perfdata.BranchInTransaction, 'X', '-'), '/', letter(perfdata.BranchAborted, 'A', '-'), '/')
	b = append(append(appendDecimal(b, uint64(flags.Cycles()), 0), '/'), branchTypes[flags.Type()]...)
	const speculationShift = 24
	return append(append(append(b, '/'), speculations[flags>>speculationShift&3]...), ' ')
}
