package mmap

import (
	"os"
	"unsafe"
)

// Discard gives a large slice's memory back to the system, since most runs end before the
// garbage collector would. All of it up to its capacity may turn to zeros, so it must
// hold no pointers, and nothing may read it again.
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
