package memaccess

import "strconv"

// AppendPageSize appends a size such as 4K or 2M, or N/A for one that wasn't recorded.
func AppendPageSize(b []byte, size uint64) []byte {
	if size == 0 {
		return append(b, "N/A"...)
	}
	units := "BKMG"
	for size >= 1024 && len(units) > 1 {
		size, units = size/1024, units[1:]
	}
	return append(strconv.AppendUint(b, size, 10), units[0])
}
