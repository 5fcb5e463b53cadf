package testenv

import (
	"bytes"
	"debug/elf"
	"errors"
	"os"
	"path/filepath"
	"testing"
)

// ReadFile returns the content of a file under dir.
func ReadFile(t testing.TB, dir, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// WriteFile writes a file under dir, with the folders that lead to it, and returns its path.
func WriteFile(t testing.TB, dir, name string, data []byte) string {
	t.Helper()
	name = filepath.Join(dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, data, 0o600)); err != nil {
		t.Fatal(err)
	}
	return name
}

// A Tree is the files under a folder, by path.
type Tree map[string][]byte

// Write writes the files to a temporary folder, and returns it.
func (files Tree) Write(t testing.TB) string {
	t.Helper()
	root := t.TempDir()
	for name, data := range files {
		WriteFile(t, root, name, data)
	}
	return root
}

// ELFSymbol asks debug/elf for a symbol's address and file offset.
func ELFSymbol(t testing.TB, image []byte, name string) (address, offset uint64) {
	t.Helper()
	f, err := elf.NewFile(bytes.NewReader(image))
	if err != nil {
		t.Fatal(err)
	}
	symbols, _ := f.Symbols() // either table may be absent
	dynamic, _ := f.DynamicSymbols()
	for _, s := range append(symbols, dynamic...) {
		if s.Name == name {
			section := f.Sections[s.Section]
			return s.Value, s.Value - section.Addr + section.Offset
		}
	}
	t.Fatalf("no symbol %s", name)
	return 0, 0
}
