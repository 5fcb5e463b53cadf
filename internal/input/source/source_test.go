package source

import (
	"testing"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// TestSampleSpanIsPerfs checks the pass that stands in for a header's times
// against a header that has them.
func TestSampleSpanIsPerfs(t *testing.T) {
	s, err := Open(testenv.Fixture("c.data"), nil, dso.Search{}, false)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	h := s.Reader.Header()
	if first, last, err := s.SampleSpan(); err != nil || first != h.FirstSample || last != h.LastSample {
		t.Errorf("got %d to %d, %v; perf wrote %d to %d", first, last, err, h.FirstSample, h.LastSample)
	}
}
