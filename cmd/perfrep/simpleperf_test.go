package main

import (
	"errors"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/symtab"
)

const (
	simpleperfWithFile  = "simpleperf-perf_display_bitmaps.data"
	simpleperfWithFile2 = "beyond-perf/simpleperf-perf_with_trace_offcpu_v2.data"
)

func TestSimpleperfReport(t *testing.T) {
	for name, wants := range map[string][]string{
		simpleperfWithFile: {
			"aarch64", "4.14.111", "/data/local/tmp/simpleperf record", "event 'cpu-clock'",
			"[k] try_to_wake_up", "[.] art::mirror::Class::FindClassMethod",
		},
		simpleperfWithFile2: {"event 'cpu-clock:u'", "event 'sched:sched_switch'", "[.] art::ClassLinker::ResolveField"},
	} {
		text := reportText(t, "-i", filepath.Join(testenv.Corpus(t), name), "--header")
		for _, want := range wants {
			if !strings.Contains(text, want) {
				t.Errorf("%s: the report lacks %q", name, want)
			}
		}
	}
}

// Simpleperf stores just the symbols that a frame hit. So if addresses are
// translated as it did, each of them is hit again.
func TestSimpleperfFramesHitEveryEmbeddedSymbol(t *testing.T) {
	for _, name := range []string{simpleperfWithFile, simpleperfWithFile2} {
		reader, err := perfdata.Open(filepath.Join(testenv.Corpus(t), name))
		if err != nil {
			t.Fatal(err)
		}
		hit, header := symbolsHit(t, reader), reader.Header()
		reader.Close()
		if len(hit) < 500 || len(header.BuildIDs) < 20 {
			t.Errorf("%s: %d symbols were hit, in %d files with IDs", name, len(hit), len(header.BuildIDs))
		}
		for _, file := range header.Embedded {
			for _, symbol := range file.Symbols {
				if !hit[fileOffset{file.Path, dso.Offset(symbol.Start)}] {
					t.Errorf("%s: no frame is in %s of %s", name, symbol.Name, file.Path)
				}
			}
		}
	}
}

type fileOffset struct {
	path   string
	offset dso.Offset
}

// symbolsHit returns the start of each symbol that a frame of a recording is in.
func symbolsHit(t *testing.T, reader *perfdata.Reader) map[fileOffset]bool {
	t.Helper()
	loader, err := symtab.NewLoader(dso.Search{})
	if err != nil {
		t.Fatal(err)
	}
	defer loader.Close()
	loader.SetHeader(reader.Header())
	timeline, hit := dso.NewTimeline(reader.Header()), map[fileOffset]bool{}
	var version dso.Version
	for {
		record, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return hit
		} else if err != nil {
			t.Fatal(err)
		}
		sample, ok := record.(*perfdata.Sample)
		if !ok {
			version = timeline.Apply(record, record.When())
			continue
		}
		view := timeline.At(sample.PID, sample.TID, sample.When(), version)
		for _, address := range append([]perfdata.Address{sample.IP}, sample.Callchain...) {
			for _, mode := range []perfdata.CPUMode{perfdata.ModeUser, perfdata.ModeKernel} {
				if m := view.Find(mode, address); m.File != nil {
					if symbol, ok := loader.Table(m.File).Lookup(m.OffsetOf(address)); ok {
						hit[fileOffset{m.File.Path, symbol.Start}] = true
					}
				}
			}
		}
	}
}
