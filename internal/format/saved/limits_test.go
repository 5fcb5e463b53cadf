package saved

import (
	"io"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/internal/format/export"
)

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestEndlessInputIsRefused(t *testing.T) {
	const limit = 4 << 20
	if _, err := io.Copy(io.Discard, atMost(endless{}, limit)); err == nil || !strings.Contains(err.Error(), "larger than 4 MiB") {
		t.Errorf("got error %v", err)
	}
	if n, err := io.Copy(io.Discard, atMost(io.LimitReader(endless{}, limit), limit)); err != nil || n != limit {
		t.Errorf("at the limit: got %d bytes, error %v", n, err)
	}
}

func TestExcessIsRefused(t *testing.T) {
	const head = `{"format":"` + export.JSONFormat + `","version":1,"tables":[{"events":["e"],"totals":[{}],`
	long := strings.Repeat("n", 1<<20)
	for _, c := range []struct{ want, text string }{
		{"lines", strings.Repeat("\n", maxLines+1)},
		{"frames", strings.Repeat("f;", maxDepth) + "g 1\n"},
		{"rows are empty", head + `"rows":[` + strings.Repeat("{},", 1<<18) + "{}]}]}"},
		{"repeat names", head + `"pinned":{"dso":"` + long + `"},"rows":[` + strings.Repeat(`{"weights":[{}]},`, 1000) + `{"weights":[{}]}]}]}`},
		{"repeat names", head + `"columns":["cgroup","symbol"],"levels":[["cgroup"],["symbol"]],"rows":[{"cgroup":"` + long[:1<<16] + `","weights":[{}]}` +
			strings.Repeat(`,{"depth":1,"weights":[{}]}`, 1000) + `]}]}`},
		{"repeat names", "# dso: " + long + "\n# Overhead  Symbol\n" + strings.Repeat(" 0.10%  [.] f\n", 1000)},
	} {
		testenv.AllocatesAtMost(t, 128<<20, func() {
			if _, err := Read(strings.NewReader(c.text)); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("%.60q: got error %v, want %q", c.text, err, c.want)
			}
		})
	}
}
