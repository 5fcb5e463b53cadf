package input

import (
	"fmt"
	"strings"

	"github.com/perfrep/perfrep/internal/text/eventname"
	"github.com/perfrep/perfrep/perfdata"
)

// PickEvent returns the whole name of the event that an option's value picks.
func PickEvent(h *perfdata.Header, option, wanted string) (string, error) {
	var names []string
	for _, event := range h.Events {
		names = append(names, event.Name)
	}
	name, ok := eventname.Pick(names, wanted)
	if !ok {
		return "", fmt.Errorf("%s: %q isn't one of the recording's events, which are %s", option, wanted, strings.Join(names, ", "))
	}
	return name, nil
}

// DumpsStack reports whether an event's samples have stack dumps.
func DumpsStack(e *perfdata.Event) bool { return e.SampleFields&perfdata.SampleUserStack != 0 }
