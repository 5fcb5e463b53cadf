package main

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/internal/dev/synth"
	"github.com/perfrep/perfrep/internal/dev/testenv"
)

func TestOverwrittenGroup(t *testing.T) {
	testenv.NeedPerfEvents(t)
	dir := t.TempDir()
	data := filepath.Join(dir, "perf.data")
	testenv.Run(t, dir, "perf", "record", "-o", data, "-N", "--no-bpf-event", "--overwrite", "-e", "{cpu-clock:u,page-faults:u}:S", testenv.Fixture("bin/shapes"))

	args, eventCounts := []string{"report", "--stdio", "--no-group", "-i", data}, regexp.MustCompile(`Event count.*`)
	want := eventCounts.FindAllString(testenv.Run(t, dir, "perf", args...), -1)
	if diff := cmp.Diff(want, eventCounts.FindAllString(reportText(t, args...), -1)); diff != "" || len(want) == 0 {
		t.Errorf("-perf +perfrep:\n%s", diff)
	}

	text := reportText(t, "-i", data, "--event", "cpu-clock")
	if strings.Contains(text, "page-faults") {
		t.Errorf("one event has its group's title:\n%s", text)
	}
	reportText(t, "diff", "--event", "cpu-clock", saveExport(t, text), data)
}

func TestEqualStacksAreNotCopiedForEachThread(t *testing.T) {
	const processes, samples = 2000, 20
	in, err := synth.Write(t.TempDir(), synth.Workers, processes, nil)
	if err != nil {
		t.Fatal(err)
	}
	// Written out, each sample's 20 frames would take more than 10 bytes.
	if page := reportText(t, "-i", in.Path, "--symfs", in.SymFS, "--format", "html"); len(page) > 10*processes*samples {
		t.Errorf("the page has %d bytes", len(page))
	}
}
