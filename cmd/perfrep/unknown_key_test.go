package main

import (
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/command/console"
)

func TestUnknownKeyIsRefusedWithoutAReport(t *testing.T) {
	loads, switches := saveLoads(t), saveSwitches(t)
	for _, view := range []string{"--stats", "--header-only", "--tasks", "-D"} {
		if _, messages, status := runWith(t, nil, "-i", switches, view, "-s", "prev_comm"); status != console.Done {
			t.Errorf("%s refuses a tracepoint's field: %s", view, messages)
		}
		// That a recording had the field must not make it a key of the next.
		for _, key := range []string{"bogus", "prev_comm"} {
			if _, messages, status := runWith(t, nil, "-i", loads, view, "-s", key); status != console.NoResult || !strings.Contains(messages, "unknown key") {
				t.Errorf("%s -s %s gives status %d and %q", view, key, status, messages)
			}
		}
	}
}
