package symbols

import (
	"bytes"
	"debug/elf"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// A workshop is a folder in which a test builds ELF files from testdata/elf.
type workshop struct {
	t   testing.TB
	dir string
}

func newWorkshop(t testing.TB) workshop {
	t.Helper()
	w := workshop{t, t.TempDir()}
	if err := os.CopyFS(w.dir, os.DirFS("testdata/elf")); err != nil {
		t.Fatal(err)
	}
	return w
}

func (w workshop) run(tool, args string) string {
	w.t.Helper()
	if strings.Contains(args, "-fuse-ld=lld") {
		testenv.Tool(w.t, "ld.lld")
	}
	return testenv.Run(w.t, w.dir, tool, strings.Fields(args)...)
}

func (w workshop) read(name string) []byte {
	w.t.Helper()
	image, err := os.ReadFile(filepath.Join(w.dir, name))
	if err != nil {
		w.t.Fatal(err)
	}
	return image
}

// compile builds the file "out" and returns its content.
func (w workshop) compile(tool, args string) []byte {
	w.t.Helper()
	w.run(tool, args+" -o out")
	return w.read("out")
}

// crossLibrary returns the arguments with which clang builds library.c for target.
func crossLibrary(target string) string {
	return "--target=" + target + " -O1 -fPIC -shared -nostdlib -fuse-ld=lld library.c"
}

func loadELF(t testing.TB, binary, debug []byte) *Table {
	t.Helper()
	table, err := FromELF(binary, debug)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func oracleELF(t testing.TB, image []byte) *elf.File {
	t.Helper()
	f, err := elf.NewFile(bytes.NewReader(image))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// oracleOffset converts by the section headers, where the table uses the segments.
func oracleOffset(t testing.TB, f *elf.File, address uint64) Offset {
	t.Helper()
	for _, s := range f.Sections {
		if s.Flags&elf.SHF_ALLOC != 0 && s.Type != elf.SHT_NOBITS && address-s.Addr < s.Size {
			return Offset(address - s.Addr + s.Offset)
		}
	}
	t.Fatalf("no section holds %#x", address)
	return 0
}

func oracleSymbol(t testing.TB, f *elf.File, name string) elf.Symbol {
	t.Helper()
	symbols, _ := f.Symbols()
	i := slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == name })
	if i < 0 {
		t.Fatalf("no symbol %s", name)
	}
	return symbols[i]
}

func wantNameAt(t testing.TB, table *Table, off Offset, want string) {
	t.Helper()
	if got, ok := table.Lookup(off); got.Name != want || ok != (want != "") {
		t.Errorf("at %#x: got %q, %v; want %q", off, got.Name, ok, want)
	}
}

// checkFunctions checks that the first and last byte of every function that
// debug/elf finds in image have one of the names that it has for that address.
func checkFunctions(t *testing.T, table *Table, image []byte) {
	t.Helper()
	f := oracleELF(t, image)
	symbols, _ := f.Symbols()
	dynamic, _ := f.DynamicSymbols()
	aliases := map[uint64][]string{}
	symbols = append(symbols, dynamic...)
	for _, s := range symbols {
		aliases[s.Value] = append(aliases[s.Value], s.Name)
	}
	checked := 0
	for _, s := range symbols {
		if elf.ST_TYPE(s.Info) != elf.STT_FUNC || s.Section == elf.SHN_UNDEF || s.Size == 0 {
			continue
		}
		start := oracleOffset(t, f, s.Value)
		if f.Machine == elf.EM_ARM {
			start &^= 1
		}
		for _, off := range []Offset{start, start + Offset(s.Size) - 1} {
			if got, _ := table.Lookup(off); got.Start != start || !slices.Contains(aliases[s.Value], got.Name) {
				t.Fatalf("at %#x: got %+v, want %s from %#x", off, got, s.Name, start)
			}
		}
		checked++
	}
	if checked == 0 {
		t.Fatal("the file has no functions")
	}
}

func TestFunctionsMatchDebugELF(t *testing.T) {
	for name, build := range map[string][2]string{
		"PIE":        {"gcc", "-pie -fPIE program.c"},
		"non-PIE":    {"gcc", "-no-pie program.c"},
		"static":     {"gcc", "-static program.c"},
		"lld":        {"gcc", "-fuse-ld=lld program.c"},
		"moved text": {"gcc", "-no-pie -Wl,--section-start=.text=0x900000 program.c"},
		"stripped":   {"gcc", "-s -shared -fPIC library.c"},
		"32 bits":    {"gcc", "-m32 -nostdlib -shared -fPIC library.c"},
		"C++":        {"g++", "program.cc"},
		"Rust":       {"rustc", "program.rs"},
		"arm64":      {"clang", crossLibrary("aarch64-linux-gnu")},
		"Thumb":      {"clang", crossLibrary("armv7-linux-gnueabihf -mthumb")},
		"RISC-V":     {"clang", crossLibrary("riscv64-linux-gnu -mno-relax")},
		"big-endian": {"clang", crossLibrary("powerpc-linux-gnu")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			image := newWorkshop(t).compile(build[0], build[1])
			checkFunctions(t, loadELF(t, image, nil), image)
		})
	}
}

// The names are those that perf 7.3 gives the first and last byte of each case in rules.s.
func TestRulesOfPerf(t *testing.T) {
	image := newWorkshop(t).compile("gcc", "-nostdlib -shared rules.s")
	table, f := loadELF(t, image, nil), oracleELF(t, image)
	start := oracleOffset(t, f, oracleSymbol(t, f, "first").Value)
	for i, want := range [][2]string{
		{"first", ""}, // padding has no name
		{"a_local", "a_local"},
		{"a_global", "a_global"},
		{"_plainer", "_plainer"},
		{"longer", "longer"},
		{"tie_1", "tie_1"},
		{"sys_read", "sys_read"},
		{"typed", "typed"},
		{"sized", ""},
		{"late_unsized", "late_unsized"},
		{"label", "label"},
		{"label", "label"}, // not hidden_label
		{"object", ""},
		{"last", "last"},
	} {
		wantNameAt(t, table, start+Offset(32*i), want[0])
		wantNameAt(t, table, start+Offset(32*i+31), want[1])
	}
}

func TestOnlySymbolsInTheFileHaveOffsets(t *testing.T) {
	table := loadELF(t, newWorkshop(t).compile("gcc", "program.c"), nil)
	found := map[string]bool{}
	for _, r := range table.ranges {
		s, _ := table.Lookup(r.start)
		found[s.Name] = true
	}
	for name, want := range map[string]bool{"counter": true, "zeroed": false, "per_thread": false, "program.c": false} {
		if found[name] != want {
			t.Errorf("table has %s: %v, want %v", name, found[name], want)
		}
	}
}

func TestObjectFile(t *testing.T) {
	image := newWorkshop(t).compile("gcc", "-c -ffunction-sections library.c")
	wantNameAt(t, loadELF(t, image, nil), Offset(oracleELF(t, image).Section(".text.call").Offset), "call")
}

func TestFunctionDescriptorsAreFollowed(t *testing.T) {
	image := newWorkshop(t).compile("clang", crossLibrary("powerpc64-linux-gnu -mabi=elfv1 -Wl,--apply-dynamic-relocs"))
	f := oracleELF(t, image)
	if section := f.Sections[oracleSymbol(t, f, "call").Section].Name; section != ".opd" {
		t.Fatalf("call is in %s, so it has no descriptor", section)
	}
	wantNameAt(t, loadELF(t, image, nil), Offset(f.Section(".text").Offset), "call")
}

func TestSplitDebugFiles(t *testing.T) {
	for _, flags := range []string{"-pie", "-no-pie", "-Wl,-z,noseparate-code", "-fuse-ld=lld", "-fuse-ld=lld -no-pie"} {
		t.Run(flags, func(t *testing.T) {
			t.Parallel()
			w := newWorkshop(t)
			whole := w.compile("gcc", "-g program.c "+flags)
			w.run("objcopy", "--strip-all out stripped")
			for _, tool := range []string{"objcopy", "llvm-objcopy"} {
				w.run(tool, "--only-keep-debug out debug")
				stripped, debug := w.read("stripped"), w.read("debug")
				checkFunctions(t, loadELF(t, stripped, debug), whole)
				checkFunctions(t, loadELF(t, nil, debug), whole)
				checkFunctions(t, loadELF(t, debug, nil), whole)
				if got, want := loadELF(t, stripped, debug).Len(), loadELF(t, whole, nil).Len(); got != want {
					t.Errorf("split by %s: %d symbols, want %d", tool, got, want)
				}
			}
		})
	}
}

func TestDebugFileAloneIsRefusedWhenOffsetsAreInDoubt(t *testing.T) {
	w := newWorkshop(t)
	w.compile("gcc", "-nostdlib -shared -Wl,--section-start=.text=0x900000 rules.s")
	w.run("objcopy", "--only-keep-debug out debug")
	if _, err := FromELF(nil, w.read("debug")); !errors.Is(err, ErrNoSymbols) {
		t.Errorf("got %v, want ErrNoSymbols", err)
	}
}

// MiniDebugInfo's .symtab leaves out what .dynsym has.
func TestDynsymCompletesAPartialDebugFile(t *testing.T) {
	w := newWorkshop(t)
	whole := w.compile("gcc", "-shared -fPIC library.c")
	w.run("objcopy", "--strip-all out stripped")
	w.run("objcopy", "--only-keep-debug --strip-symbol=call out debug")
	checkFunctions(t, loadELF(t, w.read("stripped"), w.read("debug")), whole)
}

func TestFromELFErrors(t *testing.T) {
	bare := newWorkshop(t).compile("gcc", "-nostdlib -static -s -Wl,-e,first rules.s")
	for _, image := range [][]byte{nil, bare} {
		if _, err := FromELF(image, nil); !errors.Is(err, ErrNoSymbols) {
			t.Errorf("%d bytes: got %v, want ErrNoSymbols", len(image), err)
		}
	}
	if _, err := FromELF(bare, []byte("#!/bin/sh")); err == nil || err.Error() != "debug file: not an ELF file" {
		t.Errorf("a script: got %v", err)
	}
}

func TestNamesOutliveTheImage(t *testing.T) {
	image := newWorkshop(t).compile("gcc", "-shared -fPIC library.c")
	f := oracleELF(t, image)
	s, _ := loadELF(t, image, nil).Lookup(oracleOffset(t, f, oracleSymbol(t, f, "call").Value))
	clear(image)
	if s.Name != "call" {
		t.Errorf("got %q, want call", s.Name)
	}
}

// checkConsistent checks what must hold for the table of any image at all.
func checkConsistent(t *testing.T, image []byte) {
	t.Helper()
	table, err := FromELF(image, nil)
	if err != nil {
		return
	}
	var end Offset
	for _, r := range table.ranges {
		if r.start < end || r.end() <= r.start || floor(table, r.end()-1) != r.start {
			t.Fatalf("range %+v after %#x is out of order, empty or not found", r, end)
		}
		table.Lookup(r.start)
		end = r.end()
	}
}

func TestDamagedImages(t *testing.T) {
	for _, target := range []string{"x86_64-linux-gnu", "armv7-linux-gnueabihf"} {
		image := newWorkshop(t).compile("clang", crossLibrary(target+" -DIFUNC"))
		for i, original := range image {
			checkConsistent(t, image[:i])
			for _, image[i] = range []byte{0, 0x7f, 0xff} {
				checkConsistent(t, image)
			}
			image[i] = original
		}
	}
}

func FuzzFromELF(f *testing.F) {
	w := newWorkshop(f)
	for _, target := range []string{"aarch64-linux-gnu", "armv7-linux-gnueabihf", "i386-linux-gnu", "riscv64-linux-gnu -mno-relax"} {
		f.Add(w.compile("clang", crossLibrary(target+" -DIFUNC"))) // each has its own decoder of PLT stubs
	}
	w.compile("clang", crossLibrary("x86_64-linux-gnu"))
	f.Add(w.miniDebugInfo())
	w.run("llvm-objcopy", "--strip-sections out bare")
	f.Add(w.read("bare"))
	f.Add(w.compile("clang", "--target=x86_64-linux-gnu -nostdlib -static -fuse-ld=lld -s pclntab.s"))
	f.Fuzz(checkConsistent)
}
