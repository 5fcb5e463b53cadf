package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/tui/sums"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// pressSelection handles the keys that change the selection alike in the rows and the flame graph.
func (b *Browser) pressSelection(key string) bool {
	s := &b.selection
	switch key {
	case "c":
		if b.needStacks() {
			s.Children = !s.Children
		}
	case "F":
		s.Relative = !s.Relative
	case "K":
		if frame, ok := b.sums.Kernel(); ok {
			b.zoomToFile(frame)
		} else {
			b.say("The recording has no samples in the kernel.")
		}
	default:
		return b.pressEvent(key)
	}
	return true
}

func (b *Browser) needStacks() bool {
	if !b.options.Stacks {
		b.say("%s", b.options.NoStacks)
	}
	return b.options.Stacks
}

func (b *Browser) zoomToFile(frame profile.FrameID) {
	b.toggleZoom(&b.selection.File, b.sums.ZoomTo(report.DSO, 0, frame))
}

// toggleZoom sets a zoom of the selection, or ends it if it is already so.
func (b *Browser) toggleZoom(zoom *sums.Zoom, to sums.Zoom) {
	was := *zoom
	if b.endZoom(zoom); was != to {
		*zoom, b.zooms = to, append(b.zooms, zoom)
	}
}

// endZoom reports whether the zoom was on.
func (b *Browser) endZoom(zoom *sums.Zoom) bool {
	was := zoom.On
	*zoom, b.zooms = sums.Zoom{}, slices.DeleteFunc(b.zooms, func(z *sums.Zoom) bool { return z == zoom })
	return was
}

// zoomOut ends the latest zoom, if there is one.
func (b *Browser) zoomOut() bool { return len(b.zooms) > 0 && b.endZoom(b.zooms[len(b.zooms)-1]) }

// describeEvent names the event, and says so if Tab leads to others.
func (b *Browser) describeEvent() string {
	name, events := b.sums.Header.Events[b.selection.Event].Name, b.sums.Events
	if len(events) == 1 {
		return name
	}
	return fmt.Sprintf("%s (%d of %d)", name, slices.Index(events, b.selection.Event)+1, len(events))
}

// describeZooms returns a part of the title, with a separator before each zoom.
func (b *Browser) describeZooms(search string) string {
	var text strings.Builder
	s := &b.selection
	for _, zoom := range b.zooms {
		kind := map[*sums.Zoom]string{&s.File: "file", &s.Comm: "command", &s.Thread: "thread"}[zoom]
		text.WriteString(" | " + kind + " " + zoom.Name)
	}
	if search != "" {
		text.WriteString(" | /" + search)
	}
	if s.Relative {
		text.WriteString(" | relative")
	}
	return text.String()
}
