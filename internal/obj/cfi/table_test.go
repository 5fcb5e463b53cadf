package cfi

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/addr"
	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/internal/obj/elffile"
)

const program = `
volatile int sink;
__attribute__((noinline)) int leaf(int n) { return sink += n; }
__attribute__((noinline)) int middle(int n) { volatile int local[40]; local[n] = leaf(n); return leaf(local[1]); }
void _start(void) { for (;;) middle(sink); }
`

func parse(t testing.TB, path string) *elffile.File {
	t.Helper()
	image, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	f, err := elffile.Parse(image)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func checkAgainstReadelf(t *testing.T, path string) {
	t.Helper()
	table, checked := New(parse(t, path), nil), 0
	for line := range strings.Lines(testenv.Run(t, "", "readelf", "--debug-dump=no-follow-links", "--debug-dump=frames", path)) {
		var start, end addr.ELF
		if _, span, isFDE := strings.Cut(line, " pc="); !isFDE {
			continue
		} else if _, err := fmt.Sscanf(span, "%x..%x", &start, &end); err != nil {
			t.Fatal(err)
		}
		for _, pc := range []addr.ELF{start, end - 1} {
			if fde, ok := table.Find(pc); !ok || fde.Start != start || fde.End != end {
				t.Fatalf("at %#x: got %#x..%#x, %v; readelf has %s", pc, fde.Start, fde.End, ok, line)
			}
		}
		if fde, ok := table.Find(end); ok && fde.Start != end {
			t.Fatalf("%#x is past the end of %s", end, line)
		}
		checked++
	}
	if checked < 3 {
		t.Fatalf("readelf lists only %d FDEs", checked)
	}
}

func TestRangesEqualReadelfs(t *testing.T) {
	for name, command := range map[string]string{
		"with a header":    "gcc -Wl,--eh-frame-hdr",
		"without a header": "gcc -Wl,--no-eh-frame-hdr",
		"debug_frame":      "gcc -g -fno-asynchronous-unwind-tables",
		"compressed":       "gcc -g -gz -fno-asynchronous-unwind-tables",
		"32 bits":          "gcc -m32 -Wl,--eh-frame-hdr",
		"arm64":            "clang --target=aarch64-linux-gnu -fuse-ld=lld -fasynchronous-unwind-tables -mbranch-protection=pac-ret+b-key",
		"big-endian":       "clang --target=powerpc64-linux-gnu -mabi=elfv2 -fuse-ld=lld -g -fno-asynchronous-unwind-tables",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, words := t.TempDir(), strings.Fields(command)
			if err := os.WriteFile(filepath.Join(dir, "p.c"), []byte(program), 0o600); err != nil {
				t.Fatal(err)
			}
			testenv.Run(t, dir, words[0], slices.Concat(words[1:], []string{"-O1", "-static", "-nostdlib", "p.c", "-o", "p"})...)
			checkAgainstReadelf(t, filepath.Join(dir, "p"))
		})
	}
	t.Run("libstdc++", func(t *testing.T) {
		checkAgainstReadelf(t, strings.TrimSpace(testenv.Run(t, "", "g++", "-print-file-name=libstdc++.so")))
	})
}
