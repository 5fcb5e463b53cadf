package report

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

func TestBuildStacks(t *testing.T) {
	app, lib := &dso.File{Name: "app", Path: "/app"}, &dso.File{Name: "lib.so", Path: "/lib.so"}
	frame := func(file *dso.File, symbol string, inlined bool) profile.Frame {
		return profile.Frame{File: file, Mode: perfdata.ModeUser, Symbol: symbol, Inlined: inlined}
	}
	const main, work, workCold, helper, copying = 0, 1, 2, 3, 4
	thread := &profile.Thread{Comm: "app"}
	sample := func(period uint64, own profile.FrameID, stack ...profile.FrameID) profile.Sample {
		return profile.Sample{Event: 1, Thread: thread, Frame: own, Stack: stack, Count: 1, Period: period}
	}
	p := &profile.Profile{
		Header: &perfdata.Header{Events: []*perfdata.Event{{Name: "dummy"}, {Name: "cycles"}}}, Files: []*dso.File{app, lib},
		Frames: []profile.Frame{
			frame(app, "main", false), frame(app, "_Z4workv", false), frame(app, "_Z4workv.cold", false),
			frame(app, "helper", true), frame(lib, "copy", false),
		},
		Samples: []profile.Sample{
			sample(1, work, work, main), sample(2, workCold, workCold, main), sample(4, work, helper, work, main),
			sample(8, copying, copying, work, main), sample(16, copying), sample(32, copying, main),
		},
	}
	inApp := Filter{DSOs: []string{"app"}}
	for name, c := range map[string]struct {
		opts Options
		want []string
	}{
		"all":      {Options{}, []string{"63", "copy 16", "main;copy 32", "main;work 3", "main;work;copy 8", "main;work;helper 4"}},
		"sampled":  {Options{Filter: inApp, Relative: true}, []string{"7", "main;work 3", "main;work;helper 4"}},
		"children": {Options{Filter: Filter{Symbols: []string{"work"}}, Columns: []Field{Children, Symbol}}, []string{"63", "main;work 3", "main;work;copy 8", "main;work;helper 4"}},
	} {
		for range 2 {
			slices.Reverse(p.Samples)
			stacks, err := BuildStacks(p, c.opts)
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, s := range stacks.Samples {
				var names []string
				for _, f := range s.Frames {
					names = append(names, stacks.Frames[f].Name)
				}
				if got == nil {
					got = append(got, fmt.Sprint(stacks.Events[s.Event].Total.Period))
				}
				got = append(got, fmt.Sprint(strings.Join(names, ";"), " ", s.Period))
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("%s (-want +got):\n%s", name, diff)
			}
		}
	}
}
