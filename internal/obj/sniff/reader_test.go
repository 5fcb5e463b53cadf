package sniff

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

var packers = []string{
	"gzip", "bzip2", "zstd", "zstd --no-check", "pzstd -q", "xz", "xz -T1 --check=none", "xz --check=crc32",
	"xz --check=sha256", "xz -T1 --block-size=9999", "xz -T2 --block-size=9999",
}

func pack(t testing.TB, packer string, plain []byte) []byte {
	t.Helper()
	dir, words := t.TempDir(), strings.Fields(packer)
	if err := os.WriteFile(filepath.Join(dir, "plain"), plain, 0o600); err != nil {
		t.Fatal(err)
	}
	return []byte(testenv.Run(t, dir, words[0], append(words[1:], "-c", "plain")...))
}

func recording(t testing.TB) []byte {
	t.Helper()
	data, err := os.ReadFile(testenv.Fixture("c.data"))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func unpack(compressed []byte) (plain []byte, damage, err error) {
	r := Open(bytes.NewReader(compressed))
	plain, err = io.ReadAll(r)
	return plain, r.Damage(), err
}

func TestWhatRealPackersWrite(t *testing.T) {
	plain := recording(t)
	for _, packer := range packers {
		compressed := pack(t, packer, plain)
		joined := slices.Concat(compressed, pack(t, packer, nil), compressed)
		if got, damage, err := unpack(joined); !bytes.Equal(got, slices.Concat(plain, plain)) || damage != nil || err != nil {
			t.Errorf("%s: %d bytes, damage %v, error %v", packer, len(got), damage, err)
		}
	}
}

func TestEveryCutShowsAndGivesAPrefix(t *testing.T) {
	plain := recording(t)[:600]
	for _, packer := range []string{"gzip", "bzip2 -1", "zstd", "xz -0 --block-size=300"} {
		compressed := pack(t, packer, plain)
		for size := magicSize; size < len(compressed); size++ {
			got, damage, err := unpack(compressed[:size])
			if !bytes.HasPrefix(plain, got) || damage == nil || !strings.Contains(damage.Error(), "cut short") || err != nil {
				t.Fatalf("%s, %d of %d: %d bytes, damage %v, error %v", packer, size, len(compressed), len(got), damage, err)
			}
		}
	}
}

func TestNoChangedByteAltersTheContentUnnoticed(t *testing.T) {
	plain := recording(t)[:600]
	for _, packer := range []string{"gzip", "bzip2 -1", "zstd", "xz -0"} {
		compressed := pack(t, packer, plain)
		for at := magicSize; at < len(compressed); at++ {
			changed := slices.Clone(compressed)
			changed[at] ^= 0x14
			if got, damage, err := unpack(changed); !bytes.Equal(got, plain) && damage == nil && err == nil {
				t.Errorf("%s: a change at %d went unnoticed", packer, at)
			}
		}
	}
}

func TestFailingSourceIsAnErrorAndNoDamage(t *testing.T) {
	failure, compressed := errors.New("the disk has failed"), pack(t, "xz", recording(t))
	r := Open(io.MultiReader(bytes.NewReader(compressed[:len(compressed)/2]), iotest.ErrReader(failure)))
	if _, err := io.ReadAll(r); !errors.Is(err, failure) || r.Damage() != nil {
		t.Errorf("error %v, damage %v", err, r.Damage())
	}
}

func TestBombIsRefused(t *testing.T) {
	bomb := bytes.Repeat(pack(t, "zstd", make([]byte, 16<<20)), 4096) // 64 GiB
	size, err := io.Copy(io.Discard, Open(bytes.NewReader(bomb)))
	if err == nil || !strings.Contains(err.Error(), "times its size") || size > 2*freeSize {
		t.Errorf("%d bytes, error %v", size, err)
	}
}

func TestHugeWindowIsRefused(t *testing.T) {
	xz := pack(t, "xz -T1", []byte("text"))
	header := xz[12:24] // of the first block: its size, flags, filter, and the dictionary
	header[4] = 40      // 4 GiB
	binary.LittleEndian.PutUint32(header[8:], crc32.ChecksumIEEE(header[:8]))
	zstd := []byte("\x28\xb5\x2f\xfd\x00\xb0\x09\x00\x00x") // 4 GiB
	for _, compressed := range [][]byte{xz, zstd} {
		testenv.AllocatesAtMost(t, 1<<20, func() {
			if _, _, err := unpack(compressed); err == nil || !strings.Contains(err.Error(), "window of more than") {
				t.Errorf("%q: %v", compressed[:4], err)
			}
		})
	}
}

func TestLongZstdWindow(t *testing.T) {
	small := pack(t, "zstd --long=31", []byte("text"))
	testenv.AllocatesAtMost(t, 2*shortWindow, func() {
		if got, err := io.ReadAll(Open(bytes.NewReader(small))); string(got) != "text" {
			t.Errorf("got %q, error %v", got, err)
		}
	})
	// Its end refers back to its start, further than the short window reaches.
	large := make([]byte, shortWindow+4<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(large[:1<<20])
	copy(large[len(large)-1<<20:], large)
	r := Open(bytes.NewReader(pack(t, "zstd -1 --long=27", large)))
	if got, err := io.ReadAll(r); !bytes.Equal(got, large) || r.Damage() != nil {
		t.Errorf("got %d bytes, error %v, damage %v", len(got), err, r.Damage())
	}
}

func FuzzReader(f *testing.F) {
	for _, packer := range []string{"gzip", "bzip2", "zstd", "xz -0"} {
		f.Add(pack(f, packer, recording(f)[:300]))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		r := Open(bytes.NewReader(input))
		if message := r.Refusal("wanted").Error(); strings.Contains(message, "\n") {
			t.Errorf("more than one line: %q", message)
		}
		if got, _ := io.ReadAll(io.LimitReader(r, 1<<24)); r.Compression() == "" && !bytes.Equal(got, input) {
			t.Errorf("plain input became %q", got)
		}
	})
}

func TestDiffIsSuggestedOnlyToOthers(t *testing.T) {
	for _, text := range []string{"# Samples: 1 of event 'x'", `{"a": 1}`, "a;b 1\n"} {
		for wanted, suggested := range map[Wanted]bool{Recording: true, Run: false} {
			if got := Open(strings.NewReader(text)).Refusal(wanted).Error(); strings.Contains(got, "perfrep diff") != suggested {
				t.Errorf("%q as %s: %s", text, wanted, got)
			}
		}
	}
}
