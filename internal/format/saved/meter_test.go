package saved

import (
	"bytes"
	"io"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/gzip"
)

func TestMeterKnowsTheLimits(t *testing.T) {
	for extra := range 2 {
		text := new(Meter)
		_, _ = text.Write(bytes.Repeat([]byte{'\n'}, maxLines+extra))

		var packed bytes.Buffer
		z, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
		_, _ = z.Write(make([]byte, maxPprofSize+extra))
		_ = z.Close()
		pprof := &Meter{Pprof: true}
		_, _ = io.Copy(pprof, iotest.OneByteReader(&packed))

		if over := extra > 0; (text.Check() != nil) != over || (pprof.Check() != nil) != over {
			t.Errorf("%d over the limit: got %v and %v", extra, text.Check(), pprof.Check())
		}
	}
}
