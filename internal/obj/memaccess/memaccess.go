// Package memaccess puts a sample's perf_mem_data_src, which perf_event_open(2)
// describes, into the words of perf 7.3.
package memaccess

import "strconv"

// The lowest bit of each member of perf_mem_data_src.
const (
	operationShift   = 0
	levelShift       = 5
	snoopShift       = 19
	lockShift        = 24
	tlbShift         = 26
	levelNumberShift = 33
	remoteShift      = 37
	snoopXShift      = 38
	blockShift       = 40
	hopsShift        = 43
)

// The flags that begin mem_lvl and mem_dtlb. Most other members have the first too.
const (
	notAvailable = 1 << iota
	hit
	miss
)

// The names of a member's flags, from its lowest bit. Those without one are spelled apart.
var (
	operations = []string{"N/A", "LOAD", "STORE", "PFETCH", "EXEC"}
	locks      = []string{"N/A", "Yes"}
	snoops     = []string{"N/A", "None", "Hit", "Miss", "HitM", "Fwd", "Peer"}
	tlbs       = []string{"N/A", "", "", "L1", "L2", "Walker", "Fault"}
	blocks     = []string{"", " Data", " Addr"}
	levels     = []string{
		"", "", "", "L1", "LFB/MAB", "L2", "L3", "Local RAM", "Remote RAM (1 hop)", "Remote RAM (2 hops)",
		"Remote Cache (1 hop)", "Remote Cache (2 hops)", "I/O", "Uncached",
	}
)

// The names of the values of mem_lvl_num and mem_hops.
var (
	levelNumbers = [16]string{
		1: "L1", "L2", "L3", "L4", "L2 MHB", "Memory-side Cache", "Unknown level 7",
		"Uncached", "CXL", "I/O", "Any cache", "LFB/MAB", "RAM", "PMEM",
	}
	hops = [8]string{1: "core, same node", "node, same socket", "socket, same board", "board"}
)

// maxText is where perf script cuts the text off.
const maxText = 82

// AppendText appends what perf script's data_src field has after the number and
// its space. perf pads the whole field to the widest so far, which is left to the caller.
func AppendText(b []byte, source uint64) []byte {
	start := len(b)
	b = AppendOperation(append(b, "|OP "...), source)
	b = AppendLevel(append(b, "|LVL "...), source)
	b = AppendSnoop(append(b, "|SNP "...), source)
	b = AppendTLB(append(b, "|TLB "...), source)
	b = AppendLock(append(b, "|LCK "...), source)
	b = AppendBlock(append(b, "|BLK "...), source)
	return b[:min(len(b), start+maxText)]
}

// AppendOperation appends the kind of access, such as "LOAD".
func AppendOperation(b []byte, source uint64) []byte {
	return appendFirst(b, source>>operationShift, operations)
}

// AppendLock appends whether the access was locked: "Yes", "No" or "N/A".
func AppendLock(b []byte, source uint64) []byte {
	return appendFirst(b, source>>lockShift, locks)
}

// AppendLevel appends where the data was found, such as "L1 hit". As in perf, a
// level that is neither hit nor missed ends in a space.
func AppendLevel(b []byte, source uint64) []byte {
	flags := source >> levelShift
	if name := levelNumbers[source>>levelNumberShift&15]; name != "" {
		if source>>remoteShift&1 != 0 {
			b = append(b, "Remote "...)
		}
		if n := source >> hopsShift & 7; hops[n] != "" {
			b = append(append(b, hops[n]...), ' ')
		} else if n != 0 {
			b = append(strconv.AppendUint(append(b, "hops="...), n, 10), ' ')
		}
		b = append(b, name...)
	} else {
		var known bool
		if b, known = appendAll(b, flags, levels, " or "); !known {
			return b
		}
	}
	switch b = append(b, ' '); {
	case flags&hit != 0:
		b = append(b, "hit"...)
	case flags&miss != 0:
		b = append(b, "miss"...)
	}
	return b
}

// AppendSnoop appends what the other caches answered, such as "HitM".
func AppendSnoop(b []byte, source uint64) []byte {
	b, _ = appendAll(b, source>>snoopShift&31|source>>snoopXShift&3<<5, snoops, " or ")
	return b
}

// AppendTLB appends what translated the address, such as "L1 or L2 hit".
func AppendTLB(b []byte, source uint64) []byte {
	flags := source >> tlbShift
	b, _ = appendAll(b, flags, tlbs, " or ")
	if flags&hit != 0 {
		b = append(b, " hit"...)
	}
	if flags&miss != 0 {
		b = append(b, " miss"...)
	}
	return b
}

// AppendBlock appends why a load was blocked, such as " Data". As in perf, it starts with a space.
func AppendBlock(b []byte, source uint64) []byte {
	flags := source >> blockShift & 7
	if flags == 0 || flags&notAvailable != 0 {
		return append(b, " N/A"...)
	}
	b, _ = appendAll(b, flags, blocks, "")
	return b
}

// appendFirst appends the name of the lowest flag that is set, or "No".
func appendFirst(b []byte, flags uint64, names []string) []byte {
	for bit, name := range names {
		if flags>>bit&1 != 0 {
			return append(b, name...)
		}
	}
	return append(b, "No"...)
}

// appendAll appends the names of the flags that are set, or "N/A" if there are none.
func appendAll(b []byte, flags uint64, names []string, separator string) (_ []byte, known bool) {
	for bit, name := range names {
		if flags>>bit&1 == 0 || name == "" {
			continue
		}
		if known {
			b = append(b, separator...)
		}
		b, known = append(b, name...), true
	}
	if !known {
		b = append(b, "N/A"...)
	}
	return b, known
}
