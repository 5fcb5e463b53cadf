package demangle

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
)

func TestNamesThatDoubleTheWorkAreWatched(t *testing.T) {
	// Each parameter is a pair of the one before it, and the first holds a template parameter.
	doubling := func(times int64) string {
		name := []byte("_Z1fIJEEv1PIT_T_E")
		for i := range times {
			name = fmt.Appendf(name, "S0_IS%[1]s_S%[1]s_E", strings.ToUpper(strconv.FormatInt(i+3, 36)))
		}
		return string(name)
	}
	if hasManyReferences(doubling(4)) || !hasManyReferences(doubling(5)) || hasManyReferences(strings.Repeat("a_", 100)) {
		t.Error("references are miscounted")
	}
	if name := Name(doubling(5), Full); !strings.HasPrefix(name, "void f<>(P<") {
		t.Errorf("a watched name gave %s", name)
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
