package demangle

import (
	"strings"
	"testing"
	"testing/synctest"
)

func TestNamesThatCanMultiplyTheWorkAreWatched(t *testing.T) {
	for symbol, want := range map[string]bool{
		"_Z1fIJEEv1PIT_T_ES0_IS3_S3_ES0_IS4_S4_E": true, // each parameter is a pair of the one before it
		"_Z1fIiJiiiEEvDpFvT0_DpFvT0_EE":           true, // a pack is expanded for each member of a pack
		"_Z1f1P" + strings.Repeat("S_", 17):       true,
		"_Z1f1P" + strings.Repeat("S_", 16):       false,
		"_ZN8The_Tree6_M_getEv":                   false,
	} {
		if got := needsWatching(symbol); got != want {
			t.Errorf("%s: got %v", symbol, got)
		}
	}
}

func TestRunawayIsLeftBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		end, quick := make(chan string), func() string { return "f" }
		if got := watched(func() string { return <-end }); got != "" {
			t.Errorf("the runaway gave %q", got)
		}
		if got := watched(quick); got != "" {
			t.Errorf("beside the runaway, got %q", got)
		}
		close(end)
		synctest.Wait()
		if got := watched(quick); got != "f" {
			t.Errorf("after the runaway, got %q", got)
		}
	})
}
