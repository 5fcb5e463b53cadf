package suggest

import (
	"slices"
	"strings"
	"testing"
)

func TestEditDistance(t *testing.T) {
	for pair, want := range map[[2]string]int{
		{"", "abc"}: 3, {"abc", ""}: 3, {"same", "same"}: 0, {"kitten", "sitting"}: 3, {"sort", "srot"}: 1,
	} {
		if got, _ := editDistance(pair[0], pair[1]); got != want {
			t.Errorf("%q: got %d, want %d", pair, got, want)
		}
	}
}

func TestNearest(t *testing.T) {
	names := []string{"libm.so", strings.Repeat("x", 1000), "librbml-e8edd0fd.so", "libm.so"}
	if got, want := Nearest("LIBRMBL", names, 2), []string{"librbml-e8edd0fd.so", "libm.so"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if name, ok := Typo("zebra", names); ok {
		t.Errorf("took zebra for a slip for %q", name)
	}
}
