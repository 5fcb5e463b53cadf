package demangle

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	itanium "github.com/ianlancetaylor/demangle"
)

// pairs has n parameters. The first holds a template parameter twice, and each other one the one before it.
func pairs(n int) string {
	name := []byte("1fIJEEv1PIT_T_E")
	for i := range n - 1 {
		name = fmt.Appendf(name, "S0_IS%[1]s_S%[1]s_E", strings.ToUpper(strconv.FormatInt(int64(i+3), 36)))
	}
	return string(name)
}

// packs expands a pack of ten for each member of itself, n deep.
func packs(n int) string {
	return "1fIJiiiiiiiiiiEEv" + strings.Repeat("DpFvT_", n) + strings.Repeat("E", n)
}

// emptyPacks is n nested functions, whose argument is the outer one's empty pack twice.
func emptyPacks(n int) string {
	return "1fIJEEvT_" + strings.Repeat("Z1gIJS0_S0_EEvi", n) + strings.Repeat("E1a", n)
}

func TestCostlyCXXNamesAreRefusedBeforeParsing(t *testing.T) {
	for _, c := range []struct{ small, huge string }{
		{pairs(4), pairs(60)},
		{packs(2), packs(30)},
		{"1fIJiEEvPDwDpT_EFvvE", packs(0) + "PDw" + strings.TrimPrefix(packs(30), packs(0)) + "EFvvE"}, // in throw(...)
		{emptyPacks(2), emptyPacks(60)},
		{packs(2) + "DTsZT_E", packs(30) + "DTsZT_E"},
	} {
		for _, form := range []struct {
			pattern string
			style   Style
		}{
			{"_Z%s", Full}, {"_ZZ%sE1x", Default}, {"_ZZ%sE1x.cold", Short}, {"___Z%s_block_invoke", Full}, {"_GLOBAL__I__Z%s", Default},
		} {
			small, huge := fmt.Sprintf(form.pattern, c.small), fmt.Sprintf(form.pattern, c.huge)
			if !hasBoundedCost(small, cxxOptions(form.style)) {
				t.Errorf("%s is refused", small)
			}
			if hasBoundedCost(huge, cxxOptions(form.style)) {
				t.Fatalf("%s is accepted", huge)
			}
			checkUnchanged(t, huge, form.style)
		}
		if raw := "_Z" + c.small; Name(raw, Full) == raw {
			t.Errorf("%s is not decoded", raw)
		}
		checkName(t, "_Z"+c.huge, Short, "f") // its parameters aren't read
	}
}

func TestDotsDoNotHideTheCost(t *testing.T) {
	checkName(t, "_Z1fIiEvT_3a.b.isra.0", Full, "void f<int>(int, a.b) [clone .isra.0]")
	checkUnchanged(t, "_Z"+packs(1)+"3a.bDpFv"+strings.TrimPrefix(packs(30), packs(0))+"E.isra.0", Full)
}

func TestRealCXXNamesAreAffordable(t *testing.T) {
	t.Parallel()
	forCXXLibraries(t, func(t *testing.T, names []string) {
		options := cxxOptions(Full)
		for _, name := range names {
			if hasBoundedCost(name, options) {
				continue
			}
			if _, err := itanium.ToAST(name, options...); err == nil {
				t.Errorf("%s is refused", name)
			}
		}
	})
}
