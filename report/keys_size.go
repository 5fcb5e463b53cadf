package report

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/number/radix"
	"github.com/perfrep/perfrep/profile"
)

// sizeKeys returns the sizes of the function and of the mapping that hold the sampled instruction.
func sizeKeys() []fieldInfo {
	return []fieldInfo{
		sizeKey(fieldInfo{
			name: "symbol_size", title: "Symbol size", usesSymbols: true,
			label: func(*Options) profile.Label { return constantLabel("") }, derive: symbolSize,
		}),
		sizeKey(fieldInfo{
			name: "dso_size", title: "DSO size",
			label: func(*Options) profile.Label {
				label := profile.MappingSizeLabel()
				label.Text = func(size uint64, _ *dso.Timeline) string { return sizeText(size) }
				return label
			},
		}),
	}
}

// sizeKey aligns and orders a label's texts as numbers.
func sizeKey(info fieldInfo) fieldInfo {
	text := func(r *Row) string { return r.names.label(r.namedOrigin(), info.name).Text }
	info.isNumber = always
	info.width = func(r *Row, _ *textTable) int { return len(text(r)) }
	info.cell = func(b []byte, r *Row, t *textTable) []byte {
		return append(appendSpaces(b, t.widths[fieldOf(info.name)]-len(text(r))), text(r)...)
	}
	info.rank = func(nt *nameTable, _ *radix.Sorter) []uint32 {
		return rank(nt.origins, func(a, b *namedOrigin) int {
			x, y := nt.label(a, info.name).Text, nt.label(b, info.name).Text
			m, _ := strconv.ParseUint(x, 10, 64)
			n, _ := strconv.ParseUint(y, 10, 64)
			return cmp.Or(cmp.Compare(m, n), strings.Compare(x, y))
		})
	}
	return info
}

func symbolSize(_ *Options, p *profile.Profile) func(*profile.Sample) string {
	return func(s *profile.Sample) string {
		if f := &p.Frames[s.Frame]; f.Symbol != "" {
			return sizeText(uint64(f.Size))
		}
		return sizeText(0)
	}
}

func sizeText(size uint64) string {
	if size == 0 {
		return "unknown"
	}
	return strconv.FormatUint(size, 10)
}
