package symbols

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
)

var objdumpStub = regexp.MustCompile(`(?m)^([0-9a-f]+) <(\w+@plt)>:`)

func TestStubsMatchObjdump(t *testing.T) {
	for name, c := range map[string]struct {
		compiler, args, objdump string
		size                    Offset // of the smallest stub
	}{
		"lazy and .plt.got": {"gcc", "program.c", "objdump", 8},
		"non-PIE":           {"gcc", "-no-pie program.c", "objdump", 16},
		"bound at load":     {"gcc", "-Wl,-z,now program.c", "objdump", 8},
		"stripped":          {"gcc", "-s program.c", "objdump", 8},
		".plt.sec":          {"gcc", "-fcf-protection -Wl,-z,ibtplt program.c", "objdump", 16},
		"lld":               {"gcc", "-fuse-ld=lld program.c", "objdump", 16},
		"with an IFUNC":     {"gcc", "-DIFUNC -shared -fPIC library.c", "objdump", 8},
		"i386":              {"gcc", "-m32 -nostdlib -shared -fPIC library.c", "objdump", 16},
		"i386 .plt.sec":     {"gcc", "-m32 -nostdlib -shared -fPIC -Wl,-z,ibtplt library.c", "objdump", 16},
		"arm64":             {"clang", crossLibrary("aarch64-linux-gnu"), "llvm-objdump", 16},
		"arm64 with BTI": {
			"clang", crossLibrary("aarch64-linux-gnu -mbranch-protection=standard -Wl,-z,pac-plt"), "llvm-objdump", 24,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorkshop(t)
			image := w.compile(c.compiler, c.args)
			table, f := loadELF(t, image, nil), oracleELF(t, image)
			stubs := objdumpStub.FindAllStringSubmatch(w.run(c.objdump, "-d out"), -1)
			if len(stubs) < 3 {
				t.Fatalf("%s found only %d stubs", c.objdump, len(stubs))
			}
			for _, stub := range stubs {
				address, _ := strconv.ParseUint(stub[1], 16, 64)
				wantNameAt(t, table, oracleOffset(t, f, address), stub[2])
				wantNameAt(t, table, oracleOffset(t, f, address)+c.size-1, stub[2])
			}
			wantNameAt(t, table, Offset(f.Section(".plt").Offset), ".plt")
		})
	}
}

// Older versions of objdump do not label these. lld writes a header of 32
// bytes, then 16 for each function in the order of the relocations.
func TestStubsOfLLD(t *testing.T) {
	for _, target := range []string{"armv7-linux-gnueabihf", "riscv64-linux-gnu -mno-relax", "riscv32-linux-gnu -mno-relax"} {
		t.Run(target, func(t *testing.T) {
			t.Parallel()
			w := newWorkshop(t)
			image := w.compile("clang", crossLibrary(target))
			table, plt := loadELF(t, image, nil), Offset(oracleELF(t, image).Section(".plt").Offset)
			slots := regexp.MustCompile(`JUMP_SLOT +0+ +(\w+)`).FindAllStringSubmatch(w.run("readelf", "-rW out"), -1)
			if len(slots) != 3 {
				t.Fatalf("readelf found %d slots, want 3", len(slots))
			}
			wantNameAt(t, table, plt+31, ".plt")
			for i, slot := range slots {
				wantNameAt(t, table, plt+Offset(32+16*i), slot[1]+"@plt")
				wantNameAt(t, table, plt+Offset(32+16*i+11), slot[1]+"@plt")
			}
		})
	}
}

func TestIndirectStubsAreNamedAfterTheirIFUNC(t *testing.T) {
	const static = " -DIFUNC -nostdlib -static -Wl,-e,call,--defsym=alpha=call,--defsym=beta=call,--defsym=delta=call library.c"
	for name, c := range map[string]struct{ compiler, args, section string }{
		"static":      {"gcc", static, ".plt"},
		"static i386": {"gcc", "-m32 -fno-pie" + static, ".plt"},
		"lld":         {"clang", crossLibrary("x86_64-linux-gnu -DIFUNC"), ".iplt"},
		"arm64":       {"clang", crossLibrary("aarch64-linux-gnu -DIFUNC"), ".iplt"},
		"ARM":         {"clang", crossLibrary("armv7-linux-gnueabihf -mthumb -DIFUNC"), ".iplt"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			image := newWorkshop(t).compile(c.compiler, c.args)
			wantNameAt(t, loadELF(t, image, nil), Offset(oracleELF(t, image).Section(c.section).Offset), "chosen@plt")
		})
	}
}

func TestStubWithoutANameShowsItsOffset(t *testing.T) {
	image := newWorkshop(t).compile("clang", crossLibrary("x86_64-linux-gnu -DIFUNC -s"))
	start := oracleELF(t, image).Section(".iplt").Offset
	wantNameAt(t, loadELF(t, image, nil), Offset(start), "offset_0x"+strconv.FormatUint(start, 16)+"@plt")
}

// MIPS stubs are not decoded, and only programs that are not PIE have them.
func TestStubsByPosition(t *testing.T) {
	w := newWorkshop(t)
	const mips = "--target=mips-linux-gnu -nostdlib -fuse-ld=lld "
	w.run("clang", mips+"-fPIC -shared library.c -Wl,--defsym=alpha=call,--defsym=beta=call,--defsym=delta=call -o lib.so")
	image := w.compile("clang", mips+"-fno-pic -no-pie -Wl,-e,call library.c lib.so")
	table, f := loadELF(t, image, nil), oracleELF(t, image)
	slots := regexp.MustCompile(`JUMP_SLOT +\w+ +(\w+)`).FindAllStringSubmatch(w.run("readelf", "-rW out"), -1)
	if len(slots) != 3 {
		t.Fatalf("readelf found %d slots, want 3", len(slots))
	}
	for i, slot := range slots {
		wantNameAt(t, table, Offset(f.Section(".plt").Offset)+Offset(32+16*i), slot[1]+"@plt")
	}
}

// A local IFUNC and its resolver tie in all but their names, so perf takes the longer.
func TestIndirectStubTakesTheAliasThatPerfDoes(t *testing.T) {
	const source = `static void real(void) {}
static void *pick_with_a_long_name(void) { return real; }
static void pick(void) __attribute__((ifunc("pick_with_a_long_name")));
void call(void) { pick(); }`
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "pick.c"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	image := newWorkshop(t).compile("gcc", "-shared -fPIC -nostdlib "+filepath.Join(dir, "pick.c"))
	wantNameAt(t, loadELF(t, image, nil), Offset(oracleELF(t, image).Section(".plt").Offset+16), "pick_with_a_long_name@plt")
}
