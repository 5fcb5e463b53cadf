package perfdata_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/perfrep/perfrep/internal/dev/synth"
	"github.com/perfrep/perfrep/perfdata"
)

func BenchmarkReader(b *testing.B) {
	const samples = 200_000
	const memory = perfdata.SampleAddr | perfdata.SampleWeightStruct | perfdata.SampleDataSrc | perfdata.SampleCgroup
	for _, c := range []struct {
		name     string
		workload synth.Workload
		fields   perfdata.SampleField
		zstd     int
	}{
		{"flat", synth.Samples, 0, 0},
		{"memory", synth.Samples, memory, 0},
		{"branches", synth.Samples, perfdata.SampleBranchStack, 0},
		{"chains", synth.CallChains, 0, 0},
		{"zstd", synth.CallChains, 0, 1},
	} {
		b.Run(c.name, func(b *testing.B) {
			in, err := synth.Write(b.TempDir(), c.workload, samples, nil)
			check(b, err)
			path := rewrite(b, in.Path, c.fields, c.zstd)
			run := func(name string, read func(*testing.B, *perfdata.Reader)) {
				b.Run(name, func(b *testing.B) {
					b.ReportAllocs()
					for b.Loop() {
						r, err := perfdata.Open(path)
						check(b, err)
						read(b, r)
						check(b, r.Close())
					}
					b.ReportMetric(float64(b.Elapsed())/float64(b.N)/samples, "ns/sample")
				})
			}
			run("cursor", func(b *testing.B, r *perfdata.Reader) { readChunks(b, r, false) })
			run("expand", func(b *testing.B, r *perfdata.Reader) { readChunks(b, r, true) })
			run("records", func(b *testing.B, r *perfdata.Reader) { readRecords(b, r, func(perfdata.Record) {}) })
		})
	}
}

// rewrite copies a recording with more sample fields, at a level of compression, and returns the copy's path.
func rewrite(b *testing.B, path string, fields perfdata.SampleField, zstd int) string {
	r, err := perfdata.Open(path)
	check(b, err)
	defer r.Close()
	out, err := os.Create(filepath.Join(b.TempDir(), "perf.data"))
	check(b, err)
	event := *r.Header().Events[0]
	event.SampleFields |= fields
	w, err := perfdata.NewWriter(out, &perfdata.Header{Events: []*perfdata.Event{&event}, ZstdLevel: zstd})
	check(b, err)
	branches := make([]perfdata.Branch, 16)
	readRecords(b, r, func(record perfdata.Record) {
		if s, ok := record.(*perfdata.Sample); ok {
			s.Branches = branches // written only if the event has the field
		}
		check(b, w.Write(record))
	})
	check(b, errors.Join(w.Close(), out.Close()))
	return out.Name()
}

func readChunks(b *testing.B, r *perfdata.Reader, expand bool) {
	var s perfdata.Sample
	for {
		chunk, err := r.NextChunk(1 << 20)
		if errors.Is(err, io.EOF) {
			return
		}
		check(b, err)
		cursor, err := chunk.Cursor()
		check(b, err)
		for cursor.Next(&s) {
			if expand && !cursor.Expand(&s) {
				b.Fatal("a sample could not be expanded")
			}
		}
		chunk.Release()
	}
}

func readRecords(b *testing.B, r *perfdata.Reader, visit func(perfdata.Record)) {
	for {
		record, err := r.Next()
		if errors.Is(err, io.EOF) {
			return
		}
		check(b, err)
		visit(record)
	}
}

func check(b *testing.B, err error) {
	if err != nil {
		b.Fatal(err)
	}
}
