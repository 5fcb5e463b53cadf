package inflate

import (
	"bytes"
	"compress/zlib"
	"io"
	"os"
	"testing"

	fastzlib "github.com/klauspost/compress/zlib"
)

func deflate(t testing.TB, data []byte, level int) []byte {
	t.Helper()
	var packed bytes.Buffer
	w, err := zlib.NewWriterLevel(&packed, level)
	if err == nil {
		_, err = w.Write(data)
	}
	if err != nil || w.Close() != nil {
		t.Fatal("cannot compress:", err)
	}
	return packed.Bytes()
}

// sample returns a megabyte of this program.
func sample(t testing.TB) []byte {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(self)
	if err != nil {
		t.Fatal(err)
	}
	return data[len(data)/2:][:1<<20]
}

func TestFillUndoesZlib(t *testing.T) {
	for _, data := range [][]byte{sample(t), []byte("a"), []byte("abcabcabcabcabcabcab"), make([]byte, 100_000)} {
		for _, level := range []int{zlib.NoCompression, zlib.HuffmanOnly, zlib.BestSpeed, zlib.DefaultCompression} {
			packed, out := deflate(t, data, level), make([]byte, len(data))
			d := New(out, packed)
			for _, n := range []int{1, len(data) / 2, len(data)} {
				if done, err := d.Fill(n); err != nil || done < n || !bytes.Equal(out[:done], data[:done]) {
					t.Fatalf("level %d: asked for %d of %d bytes, got %d that may be wrong, and %v", level, n, len(data), done, err)
				}
			}
			if done, err := New(out, packed[:len(packed)/3]).Fill(len(data)); err == nil {
				t.Errorf("level %d: a third of the stream gave %d of %d bytes, and no error", level, done, len(data))
			}
		}
	}
}

func FuzzFill(f *testing.F) {
	for _, level := range []int{zlib.NoCompression, zlib.HuffmanOnly, zlib.DefaultCompression} {
		f.Add(deflate(f, sample(f)[:2000], level))
	}
	f.Fuzz(func(t *testing.T, packed []byte) {
		const limit = 1 << 16
		out := make([]byte, limit)
		_, _ = New(out, packed).Fill(limit) // must end, and not panic
		r, err := zlib.NewReader(bytes.NewReader(packed))
		if err != nil || packed[1]&0x20 != 0 { // a preset dictionary
			return
		}
		want, err := io.ReadAll(io.LimitReader(r, limit))
		if err != nil || len(want) == limit {
			return
		}
		if done, err := New(out[:len(want)], packed).Fill(len(want)); err != nil || !bytes.Equal(out[:done], want) {
			t.Errorf("got %d bytes and %v, unlike the %d of compress/zlib", done, err, len(want))
		}
	})
}

func BenchmarkInflate(b *testing.B) {
	out := sample(b)
	packed := deflate(b, out, zlib.DefaultCompression)
	b.Run("ours", func(b *testing.B) {
		b.SetBytes(int64(len(out)))
		for b.Loop() {
			if _, err := New(out, packed).Fill(len(out)); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("klauspost", func(b *testing.B) {
		b.SetBytes(int64(len(out)))
		for b.Loop() {
			r, err := fastzlib.NewReader(bytes.NewReader(packed))
			if err == nil {
				_, err = io.ReadFull(r, out)
			}
			if err != nil {
				b.Fatal(err)
			}
		}
	})
}
