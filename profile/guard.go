package profile

import "runtime/debug"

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
