package main

// cold and warm are named like the pieces that GCC makes of a C function.
//
//go:noinline
func cold(n int) int { return n * 3 }

//go:noinline
func warm(n int) int { return n + 5 }

var sink int

func main() {
	for range 20_000_000 {
		sink = warm(cold(sink))
	}
}
