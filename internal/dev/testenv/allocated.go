package testenv

import (
	"runtime"
	"testing"
)

// AllocatesAtMost fails the test if work allocates more than limit bytes,
// garbage included. The count is the process's, so the test must not be parallel.
func AllocatesAtMost(t testing.TB, limit uint64, work func()) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > limit {
		t.Errorf("allocated %d bytes, want at most %d", used, limit)
	}
}
