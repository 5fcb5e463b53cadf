package jit

import (
	"path"
	"strconv"
	"strings"
)

// IsInjected reports whether a recorded path has the form jitted-PID-INDEX.so,
// of the ELF file that perf inject --jit makes for each function of a dump.
func IsInjected(recorded string) bool {
	numbers, ok := strings.CutPrefix(path.Base(recorded), "jitted-")
	if !ok {
		return false
	}
	numbers, ok = strings.CutSuffix(numbers, ".so")
	pid, index, _ := strings.Cut(numbers, "-")
	_, pidErr := strconv.ParseUint(pid, 10, 32)
	_, indexErr := strconv.ParseUint(index, 10, 64)
	return ok && pidErr == nil && indexErr == nil
}
