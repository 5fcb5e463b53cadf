package profile_test

import (
	"math/rand/v2"
	"testing"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/dev/synth"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

const benchSamples = 1_000_000

func reportPerSample(b *testing.B) {
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/benchSamples, "ns/sample")
}

// BenchmarkPipeline has each sink on the same recording.
func BenchmarkPipeline(b *testing.B) {
	in, err := synth.Write(b.TempDir(), synth.Samples, benchSamples, nil)
	must(b, err)
	search := dso.Search{SymFS: in.SymFS}
	for _, c := range []struct {
		name string
		opts profile.Options
	}{
		{"functions", profile.Options{Search: search}},
		{"addresses", profile.Options{Search: search, ByAddress: true}},
		{"stacks", profile.Options{Search: search, Stacks: true}},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				usual.read(b, in.Path, c.opts)
			}
			reportPerSample(b)
		})
	}
	b.Run("stream", func(b *testing.B) {
		d := division{workers: 2, chunkSize: 128 << 10, waitingBudget: 1 << 24}
		for b.Loop() {
			d.stream(b, in.Path, profile.Options{Search: search}, func(*profile.Stream, *profile.ResolvedSample) bool { return true })
		}
		reportPerSample(b)
	})
}

// BenchmarkEvents shows what a change of context costs.
func BenchmarkEvents(b *testing.B) {
	h := newHeader()
	h.Events[0].SampleFields |= perfdata.SampleIdentifier
	other := *h.Events[0]
	other.Name, other.IDs = "task-clock", []uint64{2}
	h.Events = append(h.Events, &other)
	for _, c := range []struct {
		name string
		run  int
	}{{"in blocks", 10_000}, {"alternating", 1}} {
		records, random := make([]perfdata.Record, benchSamples), rand.New(rand.NewPCG(1, 2))
		for i := range records {
			s := sample(uint64(1+i), 1, perfdata.Address(random.IntN(100)), 1)
			s.Event, records[i] = i/c.run%2, s
		}
		path := b.TempDir() + "/perf.data"
		writeFile(b, path, h, records)
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				usual.read(b, path, profile.Options{})
			}
			reportPerSample(b)
		})
	}
}
