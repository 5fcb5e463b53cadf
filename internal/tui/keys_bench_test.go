package tui

import (
	"os"
	"testing"

	"github.com/perfrep/perfrep/dso"
)

// BenchmarkKeys times a key and the picture after it, on the recording that
// PERFREP_BROWSE names. Each round has a selection that was never summed.
func BenchmarkKeys(b *testing.B) {
	path := os.Getenv("PERFREP_BROWSE")
	if path == "" {
		b.Skip("PERFREP_BROWSE names no recording")
	}
	p, opts := readProfile(b, path, dso.Search{})
	b.Run("first screen", func(b *testing.B) {
		for b.Loop() {
			newUser(b, p, opts)
		}
	})
	u := newUser(b, p, opts)
	u.prepare()
	(<-u.finished)()
	start := u.selection
	for _, c := range []struct{ name, before, key string }{
		{"page", "", "PgDn"},
		{"callees", "", "Enter"},
		{"callers", "c", "e"},
		{"unfold all", "", "E"},
		{"unfold all callers", "i End", "E"},
		{"children", "", "c"},
		{"file", "", "d"},
		{"thread", "", "t"},
		{"command", "", "T"},
		{"search", "/", "a"},
		{"flame", "", "f"},
		{"inverted flame", "f", "i"},
		{"annotate", "c", "a"},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				u.sums.Forget()
				u.selection, u.zooms, u.prompt = start, nil, nil
				u.views = []view{newRowsView(u.Browser)}
				u.keys(c.before)
				b.StartTimer()
				u.keys(c.key)
			}
		})
	}
}
