package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/obj/memaccess"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// A sampleValue is a number that samples carry only if they were recorded for it.
type sampleValue struct {
	of     func(*perfdata.Sample) uint64
	fields perfdata.SampleField // any of which will do
	what   string
	option string // of perf record
}

func (v sampleValue) label() profile.Label {
	return profile.Label{Value: v.of, Start: func(h *perfdata.Header) error {
		if records(h, v.fields) {
			return nil
		}
		return fmt.Errorf("the samples don't say their %s: record with perf record %s", v.what, v.option)
	}}
}

// memoryKeys returns the keys of memory accesses.
func memoryKeys() []fieldInfo {
	const withData = "-d, or with perf mem record"
	var (
		source   = sampleValue{func(s *perfdata.Sample) uint64 { return s.DataSource }, perfdata.SampleDataSrc, "data source", withData}
		data     = sampleValue{dataAddress, perfdata.SampleAddr, "data address", withData}
		line     = sampleValue{func(s *perfdata.Sample) uint64 { return dataAddress(s) &^ (cacheLineSize - 1) }, data.fields, data.what, withData}
		physical = sampleValue{physicalAddress, perfdata.SamplePhysAddr, "physical address", "--phys-data"}
		dataPage = sampleValue{func(s *perfdata.Sample) uint64 { return s.DataPageSize }, perfdata.SampleDataPageSize, "data's page size", "--data-page-size"}
		codePage = sampleValue{func(s *perfdata.Sample) uint64 { return s.CodePageSize }, perfdata.SampleCodePageSize, "code's page size", "--code-page-size"}
		aborted  = sampleValue{func(s *perfdata.Sample) uint64 { return s.Transaction }, perfdata.SampleTransaction, "transaction flags", "--transaction"}
		code     = addressOf(func(s *perfdata.Sample) perfdata.Address { return s.IP })

		first  = weightKeys("weight", "Weight", func(s *perfdata.Sample) uint64 { return s.Weight })
		second = weightKeys("ins_lat", "INSTR Latency", func(s *perfdata.Sample) uint64 { return uint64(s.Weight2) })
		third  = weightKeys("retire_lat", "Retire Latency", func(s *perfdata.Sample) uint64 { return uint64(s.Weight3) })
	)
	return slices.Concat(
		[]fieldInfo{
			spelledKey("mem", "Memory access", source, memaccess.AppendLevel),
			spelledKey("snoop", "Snoop", source, memaccess.AppendSnoop),
			spelledKey("tlb", "TLB access", source, memaccess.AppendTLB),
			spelledKey("locked", "Locked", source, memaccess.AppendLock),
			spelledKey("blocked", "Blocked", source, memaccess.AppendBlock),
			spelledKey("op", "Mem Op", source, memaccess.AppendOperation),
			spelledKey("cache", "Cache", source, memaccess.AppendCacheClass),
			spelledKey("memory", "Memory", source, memaccess.AppendMemoryClass),
			spelledKey("dtlb", "D-TLB", source, memaccess.AppendTLBClass),
			dataSymbolKey("symbol_daddr", "Data Symbol", data, 'k', '.'),
			symbolKeyAt(code, "symbol_iaddr", "Code Symbol", false),
			fileKeyAt(data.label, "dso_daddr", "Data Object"),
			dataSymbolKey("dcacheline", "Data Cacheline", line, 'X', 'X'),
			physicalKey(physical),
			spelledKey("data_page_size", "Data Page Size", dataPage, memaccess.AppendPageSize),
			spelledKey("code_page_size", "Code Page Size", codePage, memaccess.AppendPageSize),
			spelledKey("transaction", "Transaction", aborted, memaccess.AppendTransaction),
		},
		first, second, third,
		weightKeys("p_stage_cyc", "Pipeline Stage Cycle", func(s *perfdata.Sample) uint64 { return uint64(s.Weight3) }),
		[]fieldInfo{averageKey(first[1], "weight1", "Weight1"), averageKey(second[1], "weight2", "Weight2"), averageKey(third[1], "weight3", "Weight3")},
	)
}

func spelledKey(name, title string, v sampleValue, spell func([]byte, uint64) []byte) fieldInfo {
	return fieldInfo{name: name, title: title, label: func(*Options) profile.Label {
		label := v.label()
		label.Text = func(value uint64, _ *dso.Timeline) string { return strings.TrimSpace(string(spell(nil, value))) }
		return label
	}}
}

// weightKeys returns two keys that make the same rows. The local one shows a sample's weight, and the other the row's sum.
func weightKeys(name, title string, of func(*perfdata.Sample) uint64) []fieldInfo {
	// Accesses without weights, such as page faults, have the weight 0.
	weight := sampleValue{of, perfdata.SampleWeight | perfdata.SampleWeightStruct | perfdata.SampleDataSrc, "weight", "-W, or with perf mem record"}
	label := func(*Options) profile.Label { return weight.label() }
	sum := func(r *Row) string {
		samples := uint64(1) // in whole stacks, a value describes each sample
		if len(r.Weights) > 0 {
			samples = 0
			for _, w := range r.Weights {
				samples += w.Samples
			}
		}
		return strconv.FormatUint(samples*r.names.label(r.namedOrigin(), name).Number, 10)
	}
	return []fieldInfo{
		{name: name, title: title, label: label, isNumber: always, text: sum},
		{name: "local_" + name, title: "Local " + title, label: label, isNumber: always},
	}
}

const cacheLineSize = 64

// ofKernel marks an address in a kernel's sample. No user address, and no physical one, has this bit.
const ofKernel = 1 << 63

// dataAddress returns the address of a sample's data. perf gives no name to a user address
// that the kernel touched. Setting ofKernel in it has that effect, since nothing is mapped there.
func dataAddress(s *perfdata.Sample) uint64 { return uint64(s.Addr) | uint64(s.IP)&ofKernel }

// withoutMark undoes dataAddress. The kernel's own addresses have the next bit too.
func withoutMark(address uint64) uint64 {
	if address&(ofKernel>>1) == 0 {
		return address &^ ofKernel
	}
	return address
}

func physicalAddress(s *perfdata.Sample) uint64 {
	if s.Mode == perfdata.ModeKernel {
		return s.PhysAddr | ofKernel
	}
	return s.PhysAddr
}

func physicalKey(v sampleValue) fieldInfo {
	const name = "phys_daddr"
	appendValue := func(b []byte, r *Row) []byte {
		return appendAddress(b, r.names.label(r.namedOrigin(), name).Number&^ofKernel, 16)
	}
	return fieldInfo{
		name: name, title: "Data Physical Address", label: func(*Options) profile.Label { return v.label() },
		text: func(r *Row) string { return string(appendValue(nil, r)) },
		cell: func(b []byte, r *Row, _ *textTable) []byte {
			if r.names.label(r.namedOrigin(), name).Number&ofKernel != 0 {
				return appendValue(append(b, "[k] "...), r)
			}
			return appendValue(append(b, "[.] "...), r)
		},
	}
}

// dataSymbolKey is like symbolKeyAt, but it knows variables. The two letters mark unmapped addresses.
func dataSymbolKey(name, title string, v sampleValue, unmappedInKernel, unmappedInUser byte) fieldInfo {
	return fieldInfo{
		name: name, title: title, usesSymbols: true,
		label: func(o *Options) profile.Label {
			label := v.label()
			label.Code = func(f *profile.Frame) profile.LabelValue {
				level := levelMark(f.Mode)
				switch {
				case f.File == nil && f.Address&ofKernel != 0:
					level = unmappedInKernel
				case f.File == nil:
					level = unmappedInUser
				}
				return profile.LabelValue{Number: uint64(level), Text: o.dataName(*f)}
			}
			return label
		},
		cell: markedCell(name),
	}
}

// dataName returns a variable and the offset in it, or else a function, or else the address.
func (o *Options) dataName(f profile.Frame) string {
	withOffset := o.Symbols == nil || f.Mode == perfdata.ModeKernel // where variables can't be told from functions
	if o.Symbols != nil {
		table := o.Symbols.Table(f.File)
		if variable, ok := table.Variable(f.Address); ok {
			f.Symbol, f.Offset, f.Plain, withOffset = variable.Name, variable.Start, variable.Plain, true
		} else if f.Symbol != "" && !withOffset {
			_, withOffset = table.Variable(f.Offset) // one without a size, such as _DYNAMIC
		}
	}
	switch name := o.stableName(Symbol, o.locate(&f).Name); {
	case name == "":
		return string(appendAddress(nil, withoutMark(uint64(f.Address)), 16))
	case withOffset && f.Symbol != "":
		return fmt.Sprintf("%s+0x%x", name, uint64(f.Address-f.Offset))
	default:
		return name
	}
}
