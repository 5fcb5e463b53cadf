//go:build !linux

package resolve

func (h *host) identify() {}
