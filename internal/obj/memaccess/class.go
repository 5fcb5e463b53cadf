package memaccess

import "cmp"

// These sort accesses into the few classes that perf's fields cache, memory and dtlb have.

const otherClass = "Other"

// The classes, by mem_lvl_num.
var (
	cacheClasses  = [16]string{1: "L1", 2: "L2", 3: "L3", 4: "L4", 5: "L2-buf", 12: "L1-buf"}
	memoryClasses = [16]string{6: "MSC", 8: "Uncach", 9: "CXL", 10: "IO", 13: "RAM", 14: "PMEM"}
)

// AppendCacheClass appends the cache that had the data, such as "L2", or "Other".
func AppendCacheClass(b []byte, source uint64) []byte {
	return append(b, cmp.Or(cacheClasses[source>>levelNumberShift&15], otherClass)...)
}

// AppendMemoryClass appends the kind of memory that had the data, such as "RAM", or "Other".
func AppendMemoryClass(b []byte, source uint64) []byte {
	return append(b, cmp.Or(memoryClasses[source>>levelNumberShift&15], otherClass)...)
}

// AppendTLBClass appends "L1-Hit", "L2-Hit", "L?-Hit" for a hit in one of the two, "Miss" or "Other".
func AppendTLBClass(b []byte, source uint64) []byte {
	const l1, l2 = 1 << 3, 1 << 4
	switch flags := source >> tlbShift; {
	case flags&miss != 0:
		return append(b, "Miss"...)
	case flags&(hit|l1|l2) == hit|l1:
		return append(b, "L1-Hit"...)
	case flags&(hit|l1|l2) == hit|l2:
		return append(b, "L2-Hit"...)
	case flags&(hit|l1|l2) == hit|l1|l2:
		return append(b, "L?-Hit"...)
	}
	return append(b, otherClass...)
}
