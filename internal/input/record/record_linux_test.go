package record

import (
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func TestEventsHaveTheKernelsNumbers(t *testing.T) {
	for name, want := range map[string]counter{
		"cycles":       {unix.PERF_TYPE_HARDWARE, unix.PERF_COUNT_HW_CPU_CYCLES},
		"ref-cycles:k": {unix.PERF_TYPE_HARDWARE, unix.PERF_COUNT_HW_REF_CPU_CYCLES},
		"major-faults": {unix.PERF_TYPE_SOFTWARE, unix.PERF_COUNT_SW_PAGE_FAULTS_MAJ},
		"r1a8:u":       {unix.PERF_TYPE_RAW, 0x1a8},
		"dTLB-store-misses": {
			unix.PERF_TYPE_HW_CACHE,
			unix.PERF_COUNT_HW_CACHE_DTLB | unix.PERF_COUNT_HW_CACHE_OP_WRITE<<8 | unix.PERF_COUNT_HW_CACHE_RESULT_MISS<<16,
		},
	} {
		if events, err := ParseEvents(name); err != nil || events[0].counter != want {
			t.Errorf("%s: got %v, %v; want %v", name, events, err, want)
		}
	}
	for _, bad := range []string{"", "cycles,", "cycles:pppp", "cycles:x", "cylces:u", "r", "{cycles", "{}", "{cs,{cs}}", "{cs}u", "{cs:pp}:pp", ":a", "cpu/event=1/"} {
		if _, err := ParseEvents(bad); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}

func TestRefusalsSayWhatToChange(t *testing.T) {
	for _, c := range []struct {
		event          Event
		err            error
		paranoid, want string
	}{
		{Event{modifiers: "u"}, unix.EACCES, "4", "sysctl kernel.perf_event_paranoid=2"},
		{Event{modifiers: "k"}, unix.EACCES, "2", "sysctl kernel.perf_event_paranoid=1"},
		{Event{modifiers: "u"}, unix.EPERM, "2", "seccomp"},
		{Event{counter: counter{kind: tracepoint}}, unix.EPERM, "2", "sysctl kernel.perf_event_paranoid=-1"},
		{Event{}, unix.ENOENT, "2", "cpu-clock"},
	} {
		if got := explain(c.event, c.err, c.paranoid); !strings.Contains(got.Error(), c.want) {
			t.Errorf("got %q, want %q in it", got, c.want)
		}
	}
}

func TestModulesDoNotOverlap(t *testing.T) {
	modules := moduleMappings("b 8192 0 - Live 0xffffffffc0001000 (OE)\na 16384 1 b, Live 0xffffffffc0000000\nhidden 4096 0 - Live 0x0000000000000000\n")
	if len(modules) != 2 || modules[0].Path != "[a]" || modules[0].Size != 4096 || modules[1].Start != 0xffffffffc0001000 || modules[1].Size != 8192 {
		t.Errorf("got %+v", modules)
	}
}

func TestPathOfTwoBuildsGetsNoBuildID(t *testing.T) {
	ids := buildIDs{}
	ids.add("/rebuilt", "1")
	ids.add("/rebuilt", "2")
	ids.add("/rebuilt", "2")
	ids.add("/same", "3")
	ids.add("/same", "3")
	if table := ids.table(); len(table) != 1 || table[0].Path != "/same" {
		t.Errorf("got %v", table)
	}
}

func TestParseCallGraph(t *testing.T) {
	for text, want := range map[string]CallGraph{
		"fp": {true, 0}, "dwarf": {true, 8192}, "dwarf,1": {true, 8}, "dwarf,65528": {true, 65528},
		"": {}, "lbr": {}, "dwarf,0": {}, "dwarf,65529": {}, "fp,8": {},
	} {
		if got, err := ParseCallGraph(text); got != want || (err == nil) != want.Enabled {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func TestHiddenKernelNamesTheSettingsAtFault(t *testing.T) {
	for settings, want := range map[[2]string]string{
		{"0", "2"}: "sysctl kernel.perf_event_paranoid=1",
		{"1", "1"}: "sysctl kernel.kptr_restrict=0",
		{"2", "2"}: "sysctl kernel.kptr_restrict=0 kernel.perf_event_paranoid=1",
		{"0", "1"}: "containers",
	} {
		if got := whyKernelIsHidden(settings[0], settings[1]); !strings.HasSuffix(got, want) {
			t.Errorf("%v: got %q", settings, got)
		}
	}
}
