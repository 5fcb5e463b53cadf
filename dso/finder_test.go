package dso

import (
	"bytes"
	"debug/elf"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/internal/symtab"
	"github.com/perfrep/perfrep/perfdata"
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
	install(t, dir, "in.c", []byte(source))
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
	lib := library{full: contents(t, dir, "out"), stripped: contents(t, dir, "stripped"), debug: contents(t, dir, "lib.debug")}
	value, section := elfSymbol(t, lib.full, "inner")
	lib.inner = dso.Offset(value - section.Addr + section.Offset)
	return lib
}

// elfSymbol asks debug/elf where a symbol is.
func elfSymbol(t *testing.T, data []byte, name string) (uint64, *elf.Section) {
	t.Helper()
	f, err := elf.NewFile(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	symbols, _ := f.Symbols()
	dynamic, _ := f.DynamicSymbols()
	for _, s := range append(symbols, dynamic...) {
		if s.Name == name {
			return s.Value, f.Sections[s.Section]
		}
	}
	t.Fatalf("no symbol %s", name)
	return 0, nil
}

func contents(t *testing.T, dir, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func install(t *testing.T, dir, name string, data []byte) string {
	t.Helper()
	name = filepath.Join(dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, data, 0o644)); err != nil {
		t.Fatal(err)
	}
	return name
}

// A tree is the files under a folder.
type tree map[string][]byte

func (files tree) install(t *testing.T) string {
	t.Helper()
	root := t.TempDir()
	for name, data := range files {
		install(t, root, name, data)
	}
	return root
}

// resolverFor returns a Resolver that doesn't see the user's cache.
func resolverFor(t testing.TB, s dso.Search, h perfdata.Header) *Resolver {
	t.Helper()
	if s.CacheDir == "" && s.SymFS == "" {
		s.CacheDir = t.TempDir()
	}
	r, err := NewResolver(s)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := r.Close(); err != nil {
			t.Error(err)
		}
	})
	r.Learn(&h)
	return r
}

// checkSymbol checks what f has at off. want is a name, perhaps empty, or a cause.
func checkSymbol(t *testing.T, r *Resolver, f *dso.File, off dso.Offset, want any) {
	t.Helper()
	table, err := r.Symbols(f)
	got, _ := table.Lookup(off)
	if cause, ok := want.(error); ok {
		if !errors.Is(err, cause) || table != nil {
			t.Errorf("%s: got %q, %v; want the error %q", f.Path, got.Name, err, cause)
		}
	} else if err != nil || got.Name != want {
		t.Errorf("%s at %#x: got %q, %v; want %q", f.Path, off, got.Name, err, want)
	}
}

func TestSymbolsWithoutFile(t *testing.T) {
	r := resolverFor(t, dso.Search{}, perfdata.Header{})
	if table, err := r.Symbols(&dso.File{Kind: dso.Anon, Path: "//anon"}); table != nil || err != nil {
		t.Errorf("anonymous memory: got %v, %v", table, err)
	}
	program := &dso.File{Kind: dso.BPF, Name: "bpf_prog_6deef7357e7b4530_f", Base: 0xffffffffc0000000, Size: 0x40}
	checkSymbol(t, r, program, 0x3f, program.Name)
	checkSymbol(t, r, program, 0x40, "")
}

func TestNewResolverNamesTheCause(t *testing.T) {
	dir := tree{"text": []byte("text")}.install(t)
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
		if _, err := NewResolver(*s); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", s, err, want)
		}
	}
}

func TestCopiesShareATable(t *testing.T) {
	lib := buildLibrary(t, oneID, "")
	root := tree{"a": lib.full, "b": lib.full, "stripped": lib.stripped}.install(t)
	r := resolverFor(t, dso.Search{SymFS: root}, perfdata.Header{})

	stripped := &dso.File{Path: "/stripped", BuildID: rawID(oneID)}
	checkSymbol(t, r, stripped, lib.inner, "")

	files := []*dso.File{{Path: "/a", BuildID: rawID(oneID)}, {Path: "/b"}}
	tables := make([]*symtab.Table, 16)
	var wg sync.WaitGroup
	for i := range tables {
		wg.Go(func() { tables[i], _ = r.Symbols(files[i%2]) })
		wg.Go(func() { r.Learn(&perfdata.Header{Modified: time.Now()}) })
	}
	wg.Wait()
	for _, table := range tables {
		if table != tables[0] {
			t.Fatal("copies of one file have different tables")
		}
	}
	checkSymbol(t, r, files[0], lib.inner, "inner")
}
