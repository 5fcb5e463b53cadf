package elffile

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/internal/sys/mmap"
)

var plainText = strings.Repeat("a line that compresses well\n", 100)

// compressed returns a library whose .debug_str holds plainText, compressed.
func compressed(t testing.TB, target, tool, method string) []byte {
	t.Helper()
	dir, _ := build(t, target)
	write(t, dir, "text", plainText)
	testenv.Run(t, dir, "llvm-objcopy", "--add-section", ".debug_str=text", "lib.so")
	testenv.Run(t, dir, tool, "--compress-debug-sections="+method, "lib.so")
	return read(t, dir, "lib.so")
}

func TestCompressedSections(t *testing.T) {
	for _, c := range [][3]string{
		{"x86_64", "objcopy", "zlib"}, {"x86_64", "objcopy", "zstd"}, {"x86_64", "objcopy", "zlib-gnu"},
		{"i386", "objcopy", "zstd"}, {"powerpc", "llvm-objcopy", "zlib"}, {"aarch64_be", "llvm-objcopy", "zlib"},
	} {
		t.Run(c[0]+"/"+c[2], func(t *testing.T) {
			s := parse(t, compressed(t, c[0], c[1], c[2])).DebugSection(".debug_str")
			if n := len(s.Data()); n == 0 || n >= len(plainText) {
				t.Fatalf("the section takes %d bytes", n)
			}
			var results [4][]byte
			var group sync.WaitGroup
			for i := range results {
				group.Go(func() { results[i], _ = s.Content() })
			}
			group.Wait()
			for _, got := range results {
				if string(got) != plainText || &got[0] != &results[0][0] {
					t.Fatalf("the content is wrong or was inflated again: %.40q", got)
				}
			}
		})
	}
}

func TestFalseSizeOfCompressedSection(t *testing.T) {
	for _, method := range []string{"zlib", "zstd"} {
		image := compressed(t, "x86_64", "objcopy", method)
		size := uint64(len(plainText))
		for claim, want := range map[uint64]string{0: "", size - 1: "", size + 1: "", 1 << 30: "limit", 1 << 40: "limit"} {
			s := parse(t, image).Section(".debug_str")
			binary.LittleEndian.PutUint64(s.Data()[8:], claim)
			if _, err := s.Content(); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s with size %d: got error %v, want %q", method, claim, err, want)
			}
		}
	}
}

func TestBombsAreRefusedUnread(t *testing.T) {
	dir, _ := build(t, "x86_64")
	write(t, dir, "zeros", string(make([]byte, 16<<20)))
	testenv.Run(t, dir, "xz", "-k", "-0", "zeros")
	testenv.Run(t, dir, "llvm-objcopy", "--add-section=.debug_str=zeros", "--add-section=.gnu_debugdata=zeros.xz", "lib.so")
	for _, method := range []string{"zlib", "zlib-gnu", "zstd"} {
		testenv.Run(t, dir, "objcopy", "--compress-debug-sections="+method, "lib.so", "bomb.so")
		f := parse(t, read(t, dir, "bomb.so"))
		s := f.DebugSection(".debug_str")
		testenv.AllocatesAtMost(t, 1<<20, func() {
			_, whole := s.Content()
			_, mini := f.MiniDebugInfo()
			for _, err := range []error{whole, mini, s.Check()} {
				if err == nil || !strings.Contains(err.Error(), "limit") {
					t.Errorf("%s: got error %v", method, err)
				}
			}
			if n := len(s.Lazy().All()); n != 0 {
				t.Errorf("%s: %d bytes were inflated", method, n)
			}
		})
	}
}

func TestReadBuildID(t *testing.T) {
	for _, target := range targets {
		dir, _ := build(t, target)
		testenv.Run(t, dir, "llvm-objcopy", "--strip-sections", "lib.so", "bare.so")
		testenv.Run(t, dir, "llvm-objcopy", "--only-keep-debug", "lib.so", "lib.debug")
		testenv.Run(t, dir, "ld.lld", "-r", "--build-id=0x"+buildID, "-o", "lib.o", object(t, dir, target))
		for name, want := range map[string]string{"lib.so": buildID, "bare.so": buildID, "lib.debug": buildID, "lib.o": buildID, "plain.o": ""} {
			if id, err := ReadBuildID(filepath.Join(dir, name)); err != nil || hex.EncodeToString(id) != want {
				t.Errorf("%s %s: got %x, %v", target, name, id, err)
			}
		}
		for name, want := range map[string]error{"lib.c": ErrNotELF, ".": mmap.ErrNotRegular} {
			if _, err := ReadBuildID(filepath.Join(dir, name)); !errors.Is(err, want) {
				t.Errorf("%s: got error %v, want %v", name, err, want)
			}
		}
	}
}

func object(t *testing.T, dir, target string) string {
	t.Helper()
	testenv.Run(t, dir, "clang", "--target="+target+"-linux-gnu", "-c", "lib.c", "-o", "plain.o")
	return "plain.o"
}
