package diff

import "testing"

func TestEventsAreKnownByWhatTheyCount(t *testing.T) {
	for name, want := range map[string]string{
		"cycles:ppp": "cycles", "cpu-cycles:Pu": "cycles:u", "cycles:ukH": "cycles", "cycles:k": "cycles:k",
		"cpu_core/cycles/P": "cycles", "cpu_atom/cycles:Pu/": "cycles:u", "cpu/cycles,period=9/u": "cycles:u",
		"page-faults/period=1/u": "page-faults:u", "sched:sched_switch": "sched:sched_switch",
		"ibs_op/cnt_ctl=1/": "ibs_op/cnt_ctl=1/", "": "",
	} {
		if got, _ := identify(name); got.String() != want {
			t.Errorf("%q counts %q, want %q", name, got, want)
		}
	}
}
