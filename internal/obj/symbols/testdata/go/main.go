package main

// cold and warm are named like the pieces that GCC makes of a C function.
//
//go:noinline
func cold(n int) int { return n * 3 }

//go:noinline
func warm(n int) int { return n + 5 }

var sink int

func main() {
	for i := 0; i < 20000000; i++ { // old releases build this too
		sink = warm(cold(sink))
	}
}
