package memaccess

import (
	"cmp"
	"strconv"
)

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

// AppendTLBClass appends "L1-Hit", "L2-Hit", "L?-Hit" where the CPU doesn't say which, "Miss" or "Other".
func AppendTLBClass(b []byte, source uint64) []byte {
	const l1, l2 = 1 << 3, 1 << 4
	switch flags := source >> tlbShift; {
	case flags&(hit|l1|l2) == hit|l1:
		return append(b, "L1-Hit"...)
	case flags&(hit|l1|l2) == hit|l2:
		return append(b, "L2-Hit"...)
	case flags&hit != 0:
		return append(b, "L?-Hit"...)
	case flags&miss != 0:
		return append(b, "Miss"...)
	}
	return append(b, otherClass...)
}

var transactionFlags = []string{"EL", "TX", "SYNC", "ASYNC", "RETRY", "CON", "CAP-WRITE", "CAP-READ"}

// AppendTransaction appends the PERF_TXN flags of an aborted transaction, and its abort code if it has one.
func AppendTransaction(b []byte, transaction uint64) []byte {
	const syncOrAsync = 1<<2 | 1<<3
	start := len(b)
	for bit, name := range transactionFlags {
		if transaction>>bit&1 != 0 {
			b = append(append(b, name...), ' ')
		}
	}
	if transaction != 0 && transaction&syncOrAsync == 0 {
		b = append(b, "NEITHER "...)
	}
	if code := transaction >> 32; code != 0 {
		return strconv.AppendUint(append(b, ':'), code, 16)
	}
	return b[:max(start, len(b)-1)]
}
