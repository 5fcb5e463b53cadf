package record

import (
	"os"
	"strings"
	"testing"
)

func TestSeriesReplacesOrAddsToEarlierRuns(t *testing.T) {
	for _, c := range []struct {
		keep     bool
		want     string
		warnings int
	}{
		{false, "notes.txt run-0001.data run-0007.data.old run-8.data", 1},
		{true, "notes.txt run-0007.data run-0008.data run-8.data", 0},
	} {
		t.Chdir(t.TempDir())
		create := func(name string) {
			if err := os.WriteFile(name, nil, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		create("run-0007.data")
		create("run-8.data") // not one of ours
		create("notes.txt")
		s, err := OpenSeries(".", c.keep)
		if err != nil {
			t.Fatal(err)
		}
		create(s.Unfinished())
		if _, err := s.Commit(); err != nil {
			t.Fatal(err)
		}
		create(s.Unfinished())
		s.Discard()
		var names []string
		entries, _ := os.ReadDir(".")
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		if got := strings.Join(names, " "); got != c.want || len(s.Warnings) != c.warnings {
			t.Errorf("keep %v: got %s, and the warnings %q", c.keep, got, s.Warnings)
		}
	}
}
