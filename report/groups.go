package report

import (
	"cmp"
	"strings"

	"github.com/perfrep/perfrep/perfdata"
)

// An eventGroup is a run of events that share a table.
type eventGroup struct {
	title       string
	first, size int
	leadsGroup  bool
}

// groupEvents divides all of a recording's events among tables.
func groupEvents(h *perfdata.Header, grouping Grouping) []eventGroup {
	byLeader := make(map[int]perfdata.Group)
	for _, g := range h.Groups {
		if g.Size > 1 && g.Size <= len(h.Events)-g.Leader {
			byLeader[g.Leader] = g
		}
	}
	if grouping == GroupAll && len(byLeader) == 0 {
		return []eventGroup{{eventNames(h.Events), 0, len(h.Events), len(h.Events) > 1}}
	}
	var groups []eventGroup
	for i := 0; i < len(h.Events); {
		recorded, leads := byLeader[i]
		group := eventGroup{h.Events[i].Name, i, 1, leads}
		if leads && grouping != GroupNone {
			group.size = recorded.Size
			group.title = cmp.Or(recorded.Name, "anon group") + " { " + eventNames(h.Events[i:i+group.size]) + " }"
		}
		groups = append(groups, group)
		i += group.size
	}
	return groups
}

func eventNames(events []*perfdata.Event) string {
	names := make([]string, len(events))
	for i, event := range events {
		names[i] = event.Name
	}
	return strings.Join(names, ", ")
}
