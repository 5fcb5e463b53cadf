package profile

import (
	"maps"
	"slices"
	"testing"

	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/perfdata"
)

func TestSumKeepsOnlyGroupsThatAllAgreeOn(t *testing.T) {
	header := func(groups []perfdata.Group, names ...string) *perfdata.Header {
		h := &perfdata.Header{Groups: groups}
		for _, name := range names {
			h.Events = append(h.Events, &perfdata.Event{Name: name})
		}
		return h
	}
	pair := []perfdata.Group{{Leader: 0, Size: 2}}
	for name, test := range map[string]struct {
		other          *perfdata.Header
		events, groups int
	}{
		"the same group":   {header(pair, "a", "b"), 2, 1},
		"another event":    {header(nil, "c"), 3, 1},
		"a member alone":   {header(nil, "b"), 2, 0},
		"another member":   {header(pair, "a", "c"), 3, 0},
		"another order":    {header(pair, "b", "a"), 2, 0},
		"a name used anew": {header(pair, "a", "b", "a"), 3, 1},
	} {
		headers := []*perfdata.Header{header(pair, "a", "b"), test.other}
		for range 2 {
			var sum Sum
			for _, h := range headers {
				sum.Add(&Profile{Header: h})
			}
			if h := sum.Profile().Header; len(h.Events) != test.events || len(h.Groups) != test.groups {
				t.Errorf("%s: %d events in groups %v, want %d in %d", name, len(h.Events), h.Groups, test.events, test.groups)
			}
			slices.Reverse(headers)
		}
	}
}

func TestSumAddsLossesByEventName(t *testing.T) {
	a, b := &perfdata.Event{Name: "a"}, &perfdata.Event{Name: "b"}
	var sum Sum
	for _, events := range [][]*perfdata.Event{{a, b}, {b}} {
		sum.Add(&Profile{
			Header: &perfdata.Header{Events: events},
			Stats:  Stats{Lost: 7, LostSamples: map[int]uint64{len(events) - 1: 5, -1: 1}},
		})
	}
	if got := sum.Profile().Stats; got.Lost != 14 || !maps.Equal(got.LostSamples, map[int]uint64{1: 10, -1: 2}) {
		t.Errorf("got %+v", got)
	}
}

func TestProgressRisesToTheTotal(t *testing.T) {
	for _, name := range []string{"c.data", "zstd.data", "threads.data"} {
		r, err := perfdata.Open(testenv.Fixture(name))
		if err != nil {
			t.Fatal(err)
		}
		var last, size int64
		_, err = Read(r, Options{Progress: func(done, total int64) {
			if done < last || done > total {
				t.Errorf("%s: %d of %d, after %d", name, done, total, last)
			}
			last, size = done, total
		}})
		r.Close()
		if err != nil || size == 0 || last < size*9/10 {
			t.Errorf("%s: ended at %d of %d (error: %v)", name, last, size, err)
		}
	}
}
