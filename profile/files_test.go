package profile_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/dev/synth"
	"github.com/perfrep/perfrep/profile"
)

func TestAnUnwantedJITDumpIsNotRead(t *testing.T) {
	in, err := synth.Write(t.TempDir(), synth.JITDump, 100, nil)
	must(t, err)
	for _, wanted := range []bool{true, false} {
		p := usual.read(t, in.Path, profile.Options{Search: dso.Search{SymFS: in.SymFS}, Named: func(*dso.File) bool { return wanted }})
		isOfDump := func(f profile.Frame) bool { return f.File != nil && strings.HasSuffix(f.File.Path, ".dump") }
		if read := slices.ContainsFunc(p.Frames, isOfDump); read != wanted {
			t.Errorf("wanted: %t, read: %t", wanted, read)
		}
	}
}
