//go:build amd64 || arm64

package prefetch

// lines asks for the cache lines of size bytes from start. Go has no way to say this.
//
//go:noescape
func lines(start *byte, size int)
