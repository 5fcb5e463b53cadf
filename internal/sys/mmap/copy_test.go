package mmap

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

func TestManySmallFilesTakeFewMappings(t *testing.T) {
	path, content := filepath.Join(t.TempDir(), "small"), bytes.Repeat([]byte("code"), os.Getpagesize())
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	for i := range manyMapped + 10 {
		f, err := Open(path)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() {
			if err := f.Close(); err != nil {
				t.Error(err)
			}
		})
		if f.Evict(f.Data); !bytes.Equal(f.Data, content) {
			t.Fatalf("file %d lost its content", i)
		}
	}
	if count := len(mapped.all()); count > manyMapped {
		t.Errorf("%d mappings, want at most %d", count, manyMapped)
	}
}
