package dwarf

import "github.com/perfrep/perfrep/internal/addr"

// An md5Sum is the checksum of a source file. It is zero where there is none.
type md5Sum = [16]byte

// FileMD5 returns the checksum of a file that the line table for an address lists.
func (d *Data) FileMD5(address addr.ELF, file string) (sum [16]byte, ok bool) {
	if u := d.unitAt(uint64(address)); u != nil {
		sum, ok = u.lines().checksums[file]
	}
	return sum, ok
}

// noteChecksum gives the last file its checksum.
func (t *lineTable) noteChecksum(sum md5Sum) {
	if sum == (md5Sum{}) {
		return
	}
	if t.checksums == nil {
		t.checksums = map[string]md5Sum{}
	}
	t.checksums[t.files[len(t.files)-1]] = sum
}
