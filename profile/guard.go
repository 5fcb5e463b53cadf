package profile

import (
	"errors"
	"runtime/debug"
)

// errShrank is the cause of a fault in mapped memory.
var errShrank = errors.New("a file was cut short while it was being read")

// guard runs f, and turns a fault in a mapped file into an error.
func guard(f func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case interface{ Addr() uintptr }:
			err = errShrank
		default:
			panic(cause)
		}
	}()
	return f()
}
