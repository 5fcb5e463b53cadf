package report

import (
	"slices"
	"strconv"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/obj/disasm"
	"github.com/perfrep/perfrep/internal/obj/elffile"
	"github.com/perfrep/perfrep/internal/obj/symbols"
	"github.com/perfrep/perfrep/internal/sys/mmap"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

const ipcKeyName = "ipc_lbr"

// ipcKey returns the instructions per cycle of a row's blocks. Its label's Number has a block's
// size in the upper half and its cycles in the lower, and its Text the number of its instructions.
func ipcKey() fieldInfo {
	return ratioKey(fieldInfo{
		name: ipcKeyName, title: "IPC", usesSymbols: true, derive: blockLengths,
		needs: func(o *profile.Options) { o.ByAddress = true },
		label: func(*Options) profile.Label {
			return profile.Label{Value: func(s *perfdata.Sample) uint64 {
				return uint64(branchOf(s).From-branchOf(s).To)<<32 | uint64(branchFlagsOf(s).Cycles())
			}}
		},
	}, ratio{
		terms: func(v profile.LabelValue) (instructions, cycles float64) {
			if n, _ := strconv.Atoi(v.Text); n > 0 {
				return float64(n), float64(uint32(v.Number))
			}
			return 0, 0
		},
		text: quotient(2, ""),
	})
}

// A block is the code from an instruction up to the start of a later one, the branch that ends it.
type block struct {
	file        *dso.File
	first, size dso.Offset
}

func blockLengths(o *Options, p *profile.Profile) func(*profile.Sample) string {
	label, files, known := slices.Index(p.Labels, ipcKeyName), map[*dso.File]machineCode{}, map[block]string{}
	return func(s *profile.Sample) string {
		if label < 0 || o.Symbols == nil {
			return ""
		}
		b := block{p.Frames[s.Frame].File, p.Frames[s.Frame].Address, dso.Offset(p.LabelSets[s.Labels][label].Number >> 32)}
		if _, ok := known[b]; !ok {
			known[b] = strconv.Itoa(mmap.OrElse(0, func() int {
				if _, ok := files[b.file]; !ok {
					files[b.file] = codeOf(b.file, o.Symbols)
				}
				return files[b.file].instructions(b)
			}))
		}
		return known[b]
	}
}

// machineCode is the content of a binary. It is zero for one that isn't at hand, or can't be decoded.
type machineCode struct {
	image   []byte
	decoder disasm.Decoder
}

func codeOf(f *dso.File, loader FileLoader) machineCode {
	if f == nil || f.Kind != dso.Binary && f.Kind != dso.VDSO {
		return machineCode{}
	}
	found, _ := loader.Find(f) // the report says which files are missing
	if file, err := elffile.Parse(found.Binary.Data); err == nil && !symbols.IsDebugOnly(file) {
		if decoder, ok := disasm.New(file.Machine, disasm.ATT); ok {
			return machineCode{found.Binary.Data, decoder}
		}
	}
	return machineCode{}
}

// instructions counts those of a block, with its branch. It returns 0 if it can't.
func (c machineCode) instructions(b block) int {
	const longest = 1 << 16 // no CPU counts the cycles of more
	if size := dso.Offset(len(c.image)); b.first >= size || b.size > min(size-b.first, longest) {
		return 0
	}
	before, err := c.decoder.Decode(c.image[b.first:][:b.size], 0)
	if err != nil {
		return 0
	}
	return len(before) + 1
}
