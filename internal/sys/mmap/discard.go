package mmap

import (
	"os"
	"unsafe"
)

// Discard gives the system the memory of a large slice that holds no pointers and won't be read again.
// Most runs end before the collector would.
func Discard[T any](dead []T) {
	const worthwhile = 256 << 10
	if data, page := bytesOf(dead), os.Getpagesize(); len(data) >= worthwhile {
		data = data[-addressOf(data)%uintptr(page):]
		evict(data[:len(data)/page*page])
	}
}

// bytesOf returns the memory of a slice, up to its capacity.
func bytesOf[T any](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), uintptr(cap(s))*unsafe.Sizeof(*new(T)))
}
