package symbols

import (
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// miniDebugInfo gives the file "out" MiniDebugInfo, as the file "mini".
func (w workshop) miniDebugInfo() []byte {
	w.t.Helper()
	testenv.Tool(w.t, "xz")
	w.run("sh", testenv.Root()+"/internal/obj/symbols/testdata/minidebuginfo.sh out mini")
	return w.read("mini")
}

func TestMiniDebugInfo(t *testing.T) {
	for _, args := range []string{"-shared -fPIC library.c", "-no-pie -rdynamic program.c"} {
		w := newWorkshop(t)
		twin := w.compile("gcc", args)
		image := w.miniDebugInfo()
		if oracleELF(t, image).Section(".symtab") != nil {
			t.Fatal("the file is not stripped")
		}
		checkFunctions(t, loadELF(t, image, nil), twin)
	}
}

func TestDamagedMiniDebugInfo(t *testing.T) {
	damage := func(args string) []byte {
		w := newWorkshop(t)
		w.compile("gcc", args)
		image := w.miniDebugInfo()
		image[oracleELF(t, image).Section(".gnu_debugdata").Offset] = 0
		return image
	}
	library := damage("-shared -fPIC library.c")
	checkFunctions(t, loadELF(t, library, nil), library)
	_, err := FromELF(damage("-static -nostdlib -Wl,-e,call,--unresolved-symbols=ignore-all library.c"), nil)
	if err == nil || !strings.Contains(err.Error(), ".gnu_debugdata") {
		t.Errorf("got error %v, want one that names the section", err)
	}
}

func TestDynamicSymbolsWithoutSections(t *testing.T) {
	for _, target := range []string{"x86_64-linux-gnu", "powerpc-linux-gnu", "armv7-linux-gnueabihf"} {
		for _, hash := range []string{"gnu", "sysv"} {
			w := newWorkshop(t)
			twin := w.compile("clang", crossLibrary(target+" -s -Wl,--hash-style="+hash))
			w.run("llvm-objcopy", "--strip-sections out bare")
			checkFunctions(t, loadELF(t, w.read("bare"), nil), twin)
		}
	}
}
