//go:build !linux

package resolve

// No recording is from this machine.

func roughReading() reading { return reading{} }
func exactReading() reading { return reading{} }
