//go:build !linux

package mmap

// InHugePages does nothing where huge pages can't be asked for.
func InHugePages[T any](fresh []T) []T { return fresh }
