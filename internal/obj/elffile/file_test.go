package elffile

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/addr"
	"github.com/perfrep/perfrep/internal/dev/testenv"
)

const (
	source  = "int callee(int); int value = 7; int *pointer = &value + 1; char zeroed[9000]; int caller(int x) { return callee(x); }"
	buildID = "00112233445566778899aabbccddeeff01234567"
)

// targets cover both classes and byte orders, and both kinds of relocation.
var targets = []string{"x86_64", "i386", "powerpc", "aarch64_be", "mips64el"}

func write(t testing.TB, dir, name, content string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func read(t testing.TB, dir, name string) []byte {
	t.Helper()
	image, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return image
}

// build makes lib.so in a new folder.
func build(t testing.TB, target string) (dir string, image []byte) {
	t.Helper()
	dir = t.TempDir()
	write(t, dir, "lib.c", source)
	testenv.Tool(t, "ld.lld")
	testenv.Run(t, dir, "clang", "--target="+target+"-linux-gnu", "-fPIC", "-shared", "-nostdlib", "-fuse-ld=lld",
		"-Wl,--build-id=0x"+buildID, "lib.c", "-o", "lib.so")
	return dir, read(t, dir, "lib.so")
}

func parse(t testing.TB, image []byte) *File {
	t.Helper()
	f, err := Parse(image)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func oracle(t testing.TB, image []byte) *elf.File {
	t.Helper()
	f, err := elf.NewFile(bytes.NewReader(image))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestAgreesWithOtherReaders(t *testing.T) {
	for _, target := range targets {
		t.Run(target, func(t *testing.T) {
			t.Parallel()
			dir, image := build(t, target)
			f, want := parse(t, image), oracle(t, image)
			if f.Class != want.Class || f.Type != want.Type || f.Machine != want.Machine || f.ByteOrder != want.ByteOrder {
				t.Errorf("got %v %v %v %v, want %+v", f.Class, f.Type, f.Machine, f.ByteOrder, want.FileHeader)
			}
			if got := hex.EncodeToString(f.BuildID()); got != buildID {
				t.Errorf("build ID is %q", got)
			}
			checkSections(t, f, want)
			checkSegments(t, f, want)
			checkSymbols(t, f.Symtab(), want.Symbols)
			checkSymbols(t, f.Dynsym(), want.DynamicSymbols)
			checkRelocations(t, f, testenv.Run(t, dir, "readelf", "-rW", "lib.so"))
		})
	}
}

func checkSections(t *testing.T, f *File, want *elf.File) {
	t.Helper()
	if len(f.Sections) != len(want.Sections) {
		t.Fatalf("%d sections, want %d", len(f.Sections), len(want.Sections))
	}
	for i, w := range want.Sections[1:] {
		s := &f.Sections[i+1]
		got := elf.SectionHeader{
			Name: s.Name(), Type: s.Type, Flags: s.Flags, Addr: uint64(s.Addr), Offset: uint64(s.Offset), Size: s.Size,
			Link: s.Link, Info: s.Info, Addralign: s.Align, Entsize: s.EntrySize, FileSize: s.Size,
		}
		if data, _ := w.Data(); got != w.SectionHeader || !bytes.Equal(s.Data(), data) {
			t.Errorf("got %+v, want %+v, with the same data", got, w.SectionHeader)
		}
	}
}

func checkSegments(t *testing.T, f *File, want *elf.File) {
	t.Helper()
	for i, w := range want.Progs {
		if got := f.Segments[i]; got != (Segment{w.Type, w.Flags, addr.Offset(w.Off), addr.ELF(w.Vaddr), w.Filesz, w.Memsz, w.Align}) {
			t.Errorf("got %+v, want %+v", got, w.ProgHeader)
		}
	}
	for _, name := range []string{".text", ".data"} {
		s := want.Section(name)
		offset, _ := f.Loads.Offset(addr.ELF(s.Addr + 1))
		address, _ := f.Loads.Address(addr.Offset(s.Offset + 1))
		if uint64(offset) != s.Offset+1 || uint64(address) != s.Addr+1 {
			t.Errorf("%s: second byte at offset %#x, address %#x; want those of %+v", name, offset, address, s.SectionHeader)
		}
	}
	if offset, ok := f.Loads.Offset(f.Section(".bss").Addr); ok {
		t.Errorf(".bss is at offset %#x", offset)
	}
}

func checkSymbols(t *testing.T, got *Symbols, list func() ([]elf.Symbol, error)) {
	t.Helper()
	want, err := list()
	if err != nil || got.Len() != len(want)+1 {
		t.Fatalf("%d entries for %d symbols (%v)", got.Len(), len(want), err)
	}
	for i, w := range want {
		if w.Section == elf.SHN_ABS {
			w.Section = 0
		}
		s := Symbol{addr.ELF(w.Value), w.Size, uint32(w.Section), Attributes{w.Name != "", w.Info, w.Other}}
		if got.At(i+1) != s || string(got.Name(i+1)) != w.Name {
			t.Errorf("got %s %+v, want %+v", got.Name(i+1), got.At(i+1), w)
		}
	}
}

func checkRelocations(t *testing.T, f *File, readelf string) {
	t.Helper()
	count := 0
	for i := range f.Sections {
		relocations := f.Sections[i].Relocations()
		for j := range relocations.Len() {
			r := relocations.At(j)
			line := fmt.Sprintf(`(?m)^0*%x +\w*%02x R_.*%s`, r.Addr, r.Type, f.Dynsym().Name(int(r.Symbol)))
			if relocations.HasAddends {
				line += fmt.Sprintf(` \+ %x`, r.Addend)
			}
			if !regexp.MustCompile(line + "$").MatchString(readelf) {
				t.Errorf("%+v is not in\n%s", r, readelf)
			}
			count++
		}
	}
	if want := len(regexp.MustCompile(`(?m)^\w+ +\w+ R_`).FindAllString(readelf, -1)); count != want || count == 0 {
		t.Errorf("%d relocations, want %d", count, want)
	}
}

func TestExtendedSectionNumbering(t *testing.T) {
	const count = 66000
	var assembly strings.Builder
	for i := range count {
		fmt.Fprintf(&assembly, ".section .text.f%d,\"ax\"\nf%[1]d: .byte 0\n", i)
	}
	dir := t.TempDir()
	write(t, dir, "many.s", assembly.String())
	testenv.Run(t, dir, "gcc", "-c", "many.s")
	f := parse(t, read(t, dir, "many.o"))
	symbols, found := f.Symtab(), 0
	for i := range symbols.Len() {
		if name := symbols.Name(i); len(name) > 0 && f.SectionAt(symbols.At(i).Section).Name() == ".text."+string(name) {
			found++
		}
	}
	if found != count {
		t.Errorf("%d symbols are in their own section, want %d", found, count)
	}
}

func TestNoSectionHeaders(t *testing.T) {
	dir, whole := build(t, "x86_64")
	testenv.Run(t, dir, "llvm-objcopy", "--strip-sections", "lib.so", "bare.so")
	for _, image := range [][]byte{read(t, dir, "bare.so"), whole[:len(whole)-1]} {
		f := parse(t, image)
		if f.Section(".text") != nil || f.HasSymtab() || len(f.Loads) == 0 || hex.EncodeToString(f.BuildID()) != buildID {
			t.Errorf("%d sections, %d segments, build ID %x", len(f.Sections), len(f.Loads), f.BuildID())
		}
	}
}

func TestSplitDebugFile(t *testing.T) {
	for _, target := range []string{"x86_64", "powerpc"} {
		dir, _ := build(t, target)
		testenv.Run(t, dir, "llvm-objcopy", "--only-keep-debug", "lib.so", "lib.debug")
		testenv.Run(t, dir, "llvm-objcopy", "--strip-all", "--add-gnu-debuglink=lib.debug", "lib.so")
		debugImage := read(t, dir, "lib.debug")
		stripped, debug := parse(t, read(t, dir, "lib.so")), parse(t, debugImage)
		if stripped.HasSymtab() || !stripped.HasDynsym() || !debug.HasSymtab() || debug.HasDynsym() {
			t.Errorf("%s: want only .dynsym in the library and only .symtab in its debug file", target)
		}
		if name, crc, ok := stripped.DebugLink(); name != "lib.debug" || crc != crc32.ChecksumIEEE(debugImage) || !ok {
			t.Errorf("%s: link is %q, %#x, %v", target, name, crc, ok)
		}
		if _, _, ok := debug.DebugLink(); ok || hex.EncodeToString(debug.BuildID()) != buildID {
			t.Errorf("%s: the debug file has a link (%v), and build ID %x", target, ok, debug.BuildID())
		}
	}
}

func TestNoteBuildID(t *testing.T) {
	const (
		xen = "\x04\x00\x00\x00\x01\x00\x00\x00\x03\x00\x00\x00Xen\x00x\x00\x00\x00" // also of type 3
		gnu = "\x04\x00\x00\x00\x02\x00\x00\x00\x03\x00\x00\x00GNU\x00id"
	)
	for notes, want := range map[string]string{xen + gnu: "id", xen: "", gnu[:len(gnu)-1]: "", strings.Repeat("\xff", 20): ""} {
		if got := NoteBuildID([]byte(notes), binary.LittleEndian); string(got) != want {
			t.Errorf("%q: got %q, want %q", notes, got, want)
		}
	}
}

func TestParseErrors(t *testing.T) {
	if _, err := Parse([]byte("#!/bin/sh\necho a script\n")); !errors.Is(err, ErrNotELF) {
		t.Errorf("a script: got %v", err)
	}
	_, image := build(t, "x86_64")
	for want, image := range map[string][]byte{
		"ELF header is cut short":                      image[:63],
		"ELF program headers are damaged or cut short": image[:100],
		"unknown ELF class 3":                          append([]byte("\x7fELF\x03"), image[5:]...),
		"unknown ELF byte order 0":                     append([]byte("\x7fELF\x02\x00"), image[6:]...),
	} {
		if _, err := Parse(image); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// readAll uses every part of the reader. A panic is the failure.
func readAll(image []byte) {
	f, err := Parse(image)
	if err != nil {
		return
	}
	f.BuildID()
	f.DebugLink()
	_, _ = f.MiniDebugInfo()
	for i := range f.Sections {
		_, _ = f.Sections[i].Content()
		f.Sections[i].Lazy().All()
		relocations := f.Sections[i].Relocations()
		for j := range relocations.Len() {
			f.Word(relocations.At(j).Addr)
		}
	}
	for _, symbols := range []*Symbols{f.Symtab(), f.Dynsym()} {
		for i := range symbols.Len() {
			f.SectionAt(symbols.At(i).Section).Data()
			symbols.Name(i)
		}
	}
}

func TestDamageDoesNotPanic(t *testing.T) {
	for _, target := range []string{"x86_64", "powerpc"} {
		_, image := build(t, target)
		for i, original := range image {
			readAll(image[:i:i])
			for _, image[i] = range []byte{0, 1, 0x7f, 0xff} {
				readAll(image)
			}
			image[i] = original
		}
	}
}

func FuzzParse(f *testing.F) {
	_, image := build(f, "x86_64")
	f.Add(image)
	for _, method := range []string{"zlib", "zstd", "zlib-gnu"} {
		f.Add(compressed(f, "x86_64", "objcopy", method))
	}
	f.Fuzz(func(_ *testing.T, image []byte) { readAll(image) })
}
