package profile_test

import (
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/report"
)

// rewrite copies a recording's records into another form.
func rewrite(t *testing.T, from, to string, form func(*perfdata.Header)) {
	t.Helper()
	r, err := perfdata.Open(from)
	must(t, err)
	defer r.Close()
	var records []perfdata.Record
	for {
		record, err := r.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		must(t, err)
		switch reused := record.(type) {
		case *perfdata.Other:
		case *perfdata.Sample:
			records = append(records, new(*reused))
			*reused = perfdata.Sample{} // so that the copy keeps its slices
		default:
			records = append(records, record)
		}
	}
	form(r.Header())
	writeFile(t, to, r.Header(), records)
}

func reportText(t *testing.T, path string, d division) string {
	t.Helper()
	opts := report.Options{Columns: []report.Field{report.Overhead, report.Period, report.Thread, report.Comm, report.DSO, report.Symbol}}
	needs := opts.ProfileOptions()
	needs.Search = dso.Search{SymFS: testenv.Fixture("bin"), Flat: true}
	r, err := report.Build(d.read(t, path, needs), opts)
	must(t, err)
	var text strings.Builder
	must(t, r.WriteText(&text, report.TextOptions{}))
	return text.String()
}

func TestSameBytesHoweverTheWorkIsDivided(t *testing.T) {
	random, synthetic := rand.New(rand.NewPCG(3, 4)), t.TempDir()+"/random.data"
	writeFile(t, synthetic, newHeader(), asRecorded(random, randomHistory(random, 3000), true))
	forms := map[string]func(*perfdata.Header){
		"file":       func(*perfdata.Header) {},
		"pipe":       func(h *perfdata.Header) { h.Pipe = true },
		"zstd":       func(h *perfdata.Header) { h.ZstdLevel = 1 },
		"zstd pipe":  func(h *perfdata.Header) { h.Pipe, h.ZstdLevel = true, 1 },
		"big-endian": func(h *perfdata.Header) { h.BigEndian = true },
	}
	for original, mark := range map[string]string{
		testenv.Fixture("c.data"): "[.] step", testenv.Fixture("group-read.data"): "of events", synthetic: "lib3",
	} {
		want := reportText(t, original, usual)
		if !strings.Contains(want, mark) {
			t.Fatalf("the report of %s lacks %q:\n%s", original, mark, want)
		}
		for name, form := range forms {
			path := t.TempDir() + "/perf.data"
			rewrite(t, original, path, form)
			for _, workers := range []int{1, 2, 8} {
				for _, d := range []division{
					{workers, 1, 1 << 24, false}, {workers, 1 << 24, 1 << 24, false},
					{workers, 300, 0, true}, {workers, 1 << 24, 1 << 24, true},
				} {
					if diff := cmp.Diff(want, reportText(t, path, d)); diff != "" {
						t.Fatalf("%s as %s, %+v:\n%s", original, name, d, diff)
					}
				}
			}
		}
	}
}
