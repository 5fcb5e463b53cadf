package xz

import (
	"bytes"
	"crypto/sha256"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// content is partly text, and partly too random to shrink.
func content() []byte {
	data := []byte(strings.Repeat("so much of the same, ", 100))
	for i := range 20 {
		sum := sha256.Sum256([]byte{byte(i)})
		data = append(data, sum[:]...)
	}
	return data
}

func pack(t testing.TB, data []byte, option string) []byte {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "plain"), data, 0o600); err != nil {
		t.Fatal(err)
	}
	return []byte(testenv.Run(t, dir, "xz", "-c", option, "plain"))
}

func TestInflate(t *testing.T) {
	want := content()
	for _, option := range []string{"-9", "-Cnone", "-Ccrc32", "-Csha256", "--block-size=500"} {
		stream := pack(t, want, option)
		testenv.AllocatesAtMost(t, 1<<20, func() {
			if got, err := Inflate(stream, len(want)); err != nil || !bytes.Equal(got, want) {
				t.Errorf("xz %s: got %d bytes of %d, error %v", option, len(got), len(want), err)
			}
		})
		if _, err := Inflate(stream, len(want)-1); err == nil || !strings.Contains(err.Error(), "limit") {
			t.Errorf("xz %s, a byte past the limit: got error %v", option, err)
		}
	}
}

func TestDamageNeverGivesWrongContent(t *testing.T) {
	want := content()
	stream := pack(t, want, "--block-size=1500")
	for i := range stream {
		damaged := slices.Clone(stream)
		damaged[i] ^= 0x11
		for _, input := range [][]byte{damaged, stream[:i]} {
			if got, err := Inflate(input, len(want)); err == nil && !bytes.Equal(got, want) {
				t.Fatalf("damage at %d gave wrong content", i)
			}
		}
	}
}

func FuzzInflate(f *testing.F) {
	for _, option := range []string{"-Cnone", "-Ccrc32", "-Csha256", "--block-size=1000"} {
		f.Add(pack(f, content(), option))
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		const limit = 1 << 16
		if data, _ := Inflate(stream, limit); len(data) > limit {
			t.Errorf("got %d bytes", len(data))
		}
	})
}
