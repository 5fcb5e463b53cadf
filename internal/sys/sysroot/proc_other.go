//go:build !linux

package sysroot

func isInProc(string) bool { return false }
