package perfdata

import "math/bits"

// A fit says how a sample's size compares with what its fields add up to.
type fit int

const (
	fitNone    fit = iota // decodeRest would fail
	fitInexact            // it decodes, but has bytes left over or lacks its last fields
	fitExact
)

func (d *decoder) fitOfSample(raw []byte, l *layout) fit {
	if len(raw) == l.exactSize {
		return fitExact
	}
	return d.measure(raw, l)
}

// measure steps over a sample's fields as decodeRest reads them. It copies
// nothing, because the Reader's one goroutine calls it for every sample.
func (d *decoder) measure(raw []byte, l *layout) fit {
	if chain := raw[l.fixedSize:]; l.SampleFields&^fixedFields == SampleCallchain &&
		len(chain) >= 8 && len(chain)%8 == 0 && d.order.u64(chain) == uint64(len(chain)/8-1) {
		return fitExact
	}
	f := &fields{order: d.order, rest: raw[l.fixedSize:]}
	skipRegisters := func(field SampleField, mask uint64) {
		if f.u64If(l.has(field)) != regsABINone {
			f.bytes(wordsSize(mask))
		}
	}
	if l.has(SampleRead) {
		count := uint64(1)
		if l.ReadFields&ReadGroup != 0 {
			count = f.u64()
		}
		f.bytes(wordsSize(l.ReadFields & (ReadTimeEnabled | ReadTimeRunning)))
		f.array(count, 8+wordsSize(l.ReadFields&(ReadID|ReadLost)))
	}
	f.array(f.u64If(l.has(SampleCallchain)), 8)
	if l.has(SampleRaw) {
		f.bytes(uint64(f.u32()))
	}
	if l.has(SampleBranchStack) {
		count := f.u64()
		f.u64If(l.BranchFields&branchHardwareIndex != 0)
		if f.array(count, branchEntrySize); l.branchCounters {
			f.array(count, 8)
		}
	}
	skipRegisters(SampleUserRegs, l.UserRegs)
	if f.userStack(l); f.short {
		return fitNone
	}
	f.u64If(l.has(SampleWeight | SampleWeightStruct))
	f.bytes(wordsSize(l.SampleFields & (SampleDataSrc | SampleTransaction)))
	skipRegisters(SampleIntrRegs, l.IntrRegs)
	f.bytes(wordsSize(l.SampleFields & (SamplePhysAddr | SampleCgroup | SampleDataPageSize | SampleCodePageSize)))
	if f.bytes(f.u64If(l.has(SampleAux))); f.short || len(f.rest) > 0 {
		return fitInexact
	}
	return fitExact
}

// wordsSize returns the size of one 64-bit word for each bit of a mask.
func wordsSize[T ~uint64](mask T) uint64 { return 8 * uint64(bits.OnesCount64(uint64(mask))) }
