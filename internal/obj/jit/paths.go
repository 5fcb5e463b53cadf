package jit

import (
	"path"
	"strconv"
	"strings"
)

// MapPath returns where a process writes its perf map.
func MapPath(pid int32) string { return "/tmp/perf-" + strconv.Itoa(int(pid)) + ".map" }

// IsMap reports whether a recorded path has the form perf-PID.map.
func IsMap(recorded string) bool { return isNumbered(recorded, "perf-", ".map") }

// IsDump reports whether a recorded path has the form jit-PID.dump.
func IsDump(recorded string) bool { return isNumbered(recorded, "jit-", ".dump") }

func isNumbered(name, prefix, suffix string) bool {
	name, ok := strings.CutSuffix(name, suffix)
	if !ok {
		return false
	}
	number, ok := strings.CutPrefix(path.Base(name), prefix)
	_, err := strconv.ParseUint(number, 10, 32)
	return ok && err == nil
}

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
