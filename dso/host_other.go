//go:build !linux

package dso

func (h *host) identify() {}
