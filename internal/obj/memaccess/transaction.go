package memaccess

import "strconv"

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
