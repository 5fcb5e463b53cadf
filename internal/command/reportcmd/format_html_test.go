package reportcmd

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/internal/format/webpage"
	"github.com/perfrep/perfrep/perfdata"
)

func TestPageFactsAreOnlyThoseStated(t *testing.T) {
	got := pageFacts(&perfdata.Header{FirstSample: 1e9, LastSample: 3.5e9, CPUsOnline: 4, Cmdline: []string{"perf", "record"}})
	want := []webpage.Fact{{Name: "Duration", Value: "2.5s"}, {Name: "Processors", Value: "4 × CPU"}, {Name: "Command", Value: "perf record"}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
