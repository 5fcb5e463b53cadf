//go:build unix && !linux

package mmap

func openDescriptor(path string) (int, error) { return openAfterStat(path) }
