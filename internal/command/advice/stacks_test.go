package advice

import (
	"strings"
	"testing"

	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/unwind"
)

func TestShortStacksWarning(t *testing.T) {
	warning := func(dump uint32, counts map[unwind.End]uint64) string {
		header := &perfdata.Header{Events: []*perfdata.Event{{UserStack: dump}}}
		return ShortStacks(&profile.Profile{Header: header, Stats: profile.Stats{Unwinds: counts}})
	}
	if got := warning(8192, map[unwind.End]uint64{unwind.Complete: 46, unwind.Limit: 50, unwind.Unreadable: 4}); got != "" {
		t.Errorf("4%% gave a warning:\n%s", got)
	}
	counts := map[unwind.End]uint64{unwind.Complete: 95, unwind.Unreadable: 3, unwind.MissingFile: 2}
	for dump, parts := range map[uint32][]string{
		8192:  {"5 of 100 stacks", "the 8192 bytes", "dwarf,65528", "--binary-path"},
		32768: {"dwarf,65528"},
		65528: {"no dump can be larger"},
	} {
		for _, part := range parts {
			if got := warning(dump, counts); !strings.Contains(got, part) {
				t.Errorf("the warning lacks %q:\n%s", part, got)
			}
		}
	}
}
