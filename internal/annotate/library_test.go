package annotate

import (
	"testing"

	"github.com/perfrep/perfrep/symtab"
)

func TestGoLibrariesAreToldFromTheUsersCode(t *testing.T) {
	for _, c := range []struct {
		symbol, source string
		library        bool
	}{
		{"math/bits.Len", "/opt/go/src/math/bits/bits.go", true},
		{"math/bits.Len", "math/bits/bits.go", true},
		{"example.com/x.F", "/home/u/go/pkg/mod/example.com/x@v1.2.3/x.go", true},
		{"example.com/x.F", "example.com/x@v1.2.3/x.go", true},
		{"app/parse.Line", "app/parse/line.go", false},
		{"app/parse.Line", "/home/u/src/app/parse/line.go", false},
		{"app/pkg/mod.Add", "/home/u/app/pkg/mod/add.go", false},
		{"main.main", "/home/u/src/main/main.go", false},
	} {
		if got := isLibrary(symtab.Frame{Symbol: c.symbol, Source: c.source, Plain: true}); got != c.library {
			t.Errorf("%s in %s: library is %v, want %v", c.symbol, c.source, got, c.library)
		}
	}
}
