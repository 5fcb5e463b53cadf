package eventname

import "testing"

func TestEventsAreKnownByWhatTheyCount(t *testing.T) {
	for name, want := range map[string]string{
		"cycles:ppp": "cycles", "cpu-cycles:Pu": "cycles:u", "cycles:ukH": "cycles", "cycles:k": "cycles:k",
		"cpu_core/cycles/P": "cycles", "cpu_atom/cycles:Pu/": "cycles:u", "cpu/cycles,period=9/u": "cycles:u",
		"page-faults/period=1/u": "page-faults:u", "sched:sched_switch": "sched:sched_switch",
		"ibs_op/cnt_ctl=1/": "ibs_op/cnt_ctl=1/", "": "",
	} {
		if got, _ := Identify(name); got.String() != want {
			t.Errorf("%q counts %q, want %q", name, got, want)
		}
	}
}

func TestPick(t *testing.T) {
	names := []string{"cpu_core/cycles/P", "cpu_atom/cycles/P", "cpu-clock", "cpu-clock:u", "page-faults:uP", "cs:k"}
	for wanted, want := range map[string]string{
		"cpu-clock": "cpu-clock", "page-faults": "page-faults:uP", "faults:u": "page-faults:uP",
		"cpu_atom/cycles/": "cpu_atom/cycles/P", "context-switches": "cs:k",
		"cycles": "", "cs:u": "", "page": "",
	} {
		if got, ok := Pick(names, wanted); got != want || ok != (want != "") {
			t.Errorf("%q picks %q, %v, want %q", wanted, got, ok, want)
		}
	}
}
