package export

import (
	"maps"
	"slices"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/obj/disasm"
	"github.com/perfrep/perfrep/internal/obj/elffile"
	"github.com/perfrep/perfrep/internal/sys/mmap"
	"github.com/perfrep/perfrep/report"
	"github.com/perfrep/perfrep/symtab"
)

// countPerSample keeps a sample from being rounded away when its block shares it.
const countPerSample = 64

// EstimateLLVMProfile makes a profile of the first event's plain samples, whose frames must differ by address.
func EstimateLLVMProfile(s *report.Stacks, loader *symtab.Loader) (*LLVMProfile, error) {
	samples := make(map[*dso.File]map[dso.Offset]uint64)
	for _, stack := range s.Samples {
		f := &s.Frames[stack.Frames[len(stack.Frames)-1]]
		if stack.Event != 0 || f.File == nil || f.File.Kind != dso.Binary {
			continue
		}
		if samples[f.File] == nil {
			samples[f.File] = make(map[dso.Offset]uint64)
		}
		samples[f.File][f.Address] += stack.Samples
	}
	p := new(LLVMProfile)
	return p, mmap.Guard(func() error {
		for file, counts := range samples {
			if table := loader.Table(file); table.LoadDWARF() == nil {
				found, _ := loader.Finder().Find(file) // without the code there are still the sampled addresses
				p.add(table, slices.Values(estimate(table, found.Binary.Data, counts)))
			}
		}
		return nil
	})
}

// estimate covers each instruction of the sampled functions, or where it can't decode them, those with samples.
func estimate(table *symtab.Table, image []byte, samples map[dso.Offset]uint64) (executions []execution) {
	var decoder disasm.Decoder
	if file, err := elffile.Parse(image); err == nil {
		decoder, _ = disasm.New(file.Machine, disasm.ATT)
	}
	var done dso.Offset
	for _, offset := range slices.Sorted(maps.Keys(samples)) {
		if offset < done {
			continue
		}
		start, end := table.Span(offset)
		if _, named := table.Lookup(offset); named && decoder != nil && uint64(end) <= uint64(len(image)) {
			if code, err := decoder.Decode(image[start:end], uint64(start)); err == nil {
				executions, done = appendBlocks(executions, code, samples), end
				continue
			}
		}
		executions = append(executions, estimated(offset, samples[offset]*countPerSample, offset == start))
	}
	return executions
}

// estimated takes a function to be called as often as its first instruction runs.
func estimated(offset dso.Offset, count uint64, isFirst bool) execution {
	if isFirst {
		return execution{offset: offset, count: count, head: count}
	}
	return execution{offset: offset, count: count}
}

// appendBlocks shares the samples of each basic block among its instructions.
// Those all run equally often, however unevenly they take time.
func appendBlocks(executions []execution, function []disasm.Instruction, samples map[dso.Offset]uint64) []execution {
	targets := make(map[uint64]bool)
	for _, in := range function {
		if in.HasTarget {
			targets[in.Target] = true
		}
	}
	var sum uint64
	first := 0
	for i, in := range function {
		sum += samples[dso.Offset(in.Address)]
		if i+1 < len(function) && !targets[function[i+1].Address] && (in.Flow == disasm.Next || in.Flow == disasm.Call) {
			continue
		}
		block := function[first : i+1]
		count := (sum*countPerSample + uint64(len(block)-1)) / uint64(len(block))
		for _, in := range block {
			executions = append(executions, estimated(dso.Offset(in.Address), count, in.Address == function[0].Address))
		}
		sum, first = 0, i+1
	}
	return executions
}
