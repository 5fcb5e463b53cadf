package dso_test

import (
	"encoding/hex"
	"errors"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/symtab"
)

const (
	oneID   = "11223344556677889900aabbccddeeff00112233"
	otherID = "ffeeddccbbaa00998877665544332211ffeeddcc"
)

func rawID(text string) perfdata.BuildID {
	raw, _ := hex.DecodeString(text)
	return perfdata.BuildID(raw)
}

// A library is a build whose function "inner" only a .symtab names.
type library struct {
	full, stripped, debug []byte // stripped links to "lib.debug"
	inner                 dso.Offset
}

// compile runs gcc on source, and returns the folder that holds the result, "out".
func compile(t *testing.T, source string, flags ...string) string {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("needs a compiler that makes ELF files")
	}
	dir := t.TempDir()
	testenv.WriteFile(t, dir, "in.c", []byte(source))
	testenv.Run(t, dir, "gcc", append(flags, "-nostdlib", "-o", "out", "in.c")...)
	return dir
}

func buildLibrary(t *testing.T, id, extra string) library {
	t.Helper()
	if id != "none" {
		id = "0x" + id
	}
	dir := compile(t, extra+"static int inner(int x) { return x * 3; } int outer(int x) { return inner(x); }",
		"-shared", "-fPIC", "-Wl,--build-id="+id)
	testenv.Run(t, dir, "objcopy", "--only-keep-debug", "out", "lib.debug")
	testenv.Run(t, dir, "objcopy", "--strip-all", "--add-gnu-debuglink=lib.debug", "out", "stripped")
	lib := library{full: testenv.ReadFile(t, dir, "out"), stripped: testenv.ReadFile(t, dir, "stripped"), debug: testenv.ReadFile(t, dir, "lib.debug")}
	lib.inner = offsetOf(t, lib.full, "inner")
	return lib
}

func offsetOf(t *testing.T, image []byte, symbol string) dso.Offset {
	t.Helper()
	_, offset := testenv.ELFSymbol(t, image, symbol)
	return dso.Offset(offset)
}

type tree = testenv.Tree

// loaderFor returns a Loader that doesn't see the user's cache.
func loaderFor(t testing.TB, s dso.Search, h perfdata.Header) *symtab.Loader {
	t.Helper()
	if s.CacheDir == "" && s.SymFS == "" {
		s.CacheDir = t.TempDir()
	}
	loader, err := symtab.NewLoader(s)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := loader.Close(); err != nil {
			t.Error(err)
		}
	})
	loader.SetHeader(&h)
	return loader
}

// checkSymbol checks what f has at off. want is a name, perhaps empty, or a cause.
func checkSymbol(t *testing.T, loader *symtab.Loader, f *dso.File, off dso.Offset, want any) {
	t.Helper()
	err := loader.Table(f).Load()
	got, found := loader.Table(f).Lookup(off)
	if cause, ok := want.(error); ok {
		if !errors.Is(err, cause) || found {
			t.Errorf("%s: got %q, %v; want the error %q", f.Path, got.Name, err, cause)
		}
	} else if err != nil || got.Name != want {
		t.Errorf("%s at %#x: got %q, %v; want %q", f.Path, off, got.Name, err, want)
	}
}

func TestSymbolsWithoutFile(t *testing.T) {
	loader := loaderFor(t, dso.Search{}, perfdata.Header{})
	checkSymbol(t, loader, &dso.File{Kind: dso.Anon, Path: "//anon"}, 0, "")
	program := &dso.File{Kind: dso.BPF, Name: "bpf_prog_6deef7357e7b4530_f", Base: 0xffffffffc0000000, Size: 0x40}
	checkSymbol(t, loader, program, 0x3f, program.Name)
	checkSymbol(t, loader, program, 0x40, "")
}

func TestNewFinderNamesTheCause(t *testing.T) {
	dir := tree{"text": []byte("text")}.Write(t)
	absent, text := filepath.Join(dir, "absent"), filepath.Join(dir, "text")
	for s, want := range map[*dso.Search]string{
		{SymFS: absent}:                      "symfs: ",
		{SymFS: text}:                        "is not a folder",
		{Kallsyms: absent}:                   "kallsyms: ",
		{BinaryPaths: []string{dir, absent}}: "binary-path: ",
		{Kallsyms: dir}:                      "is a folder",
		{VMLinux: absent}:                    "vmlinux: ",
		{VMLinux: dir}:                       "not a regular file",
		{VMLinux: text}:                      "not an ELF file",
	} {
		if _, err := dso.NewFinder(*s); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", s, err, want)
		}
	}
}
