package symtab

import "testing"

func TestStem(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"_ZN3FooC1Ev", "_ZN3FooC2Ev", true},
		{"_ZN3FooD1Ev", "_ZN3FooD2Ev.cold", true},
		{"_ZN1a1f17h0123456789abcdefE", "_ZN1a1f17hfedcba9876543210E", true},
		{"_ZN3FooC2Ev", "_ZN3FooD2Ev", false},
		{"_Z3MD4v", "_Z3MD5v", false},
		{"_ZN3RC43runEv", "_ZN3RC53runEv", false},
	} {
		if same := stem(c.a) == stem(c.b); same != c.same {
			t.Errorf("%s and %s are taken for one function: %t", c.a, c.b, same)
		}
	}
}
