package tui

import (
	"github.com/gdamore/tcell/v2"
)

// wheelLines is how far a notch of the wheel moves.
const wheelLines = 3

// synonyms maps vi's keys, and a few more, to those that the views know.
var synonyms = map[string]string{
	"j": "Down", "h": "Left", "l": "Right", "g": "Home", "G": "End",
	"Ctrl-N": "Down", "Ctrl-P": "Up", "Ctrl-F": "PgDn", "Ctrl-B": "PgUp", " ": "PgDn",
	"Backspace": "Esc", "Ctrl-J": "Enter",
}

// keyName returns a key's character, or a name such as PgUp or Ctrl-C.
func keyName(event *tcell.EventKey) string {
	switch key := event.Key(); {
	case key == tcell.KeyRune:
		return string(event.Rune())
	case key == tcell.KeyBackspace2:
		return "Backspace"
	case key == tcell.KeyTab && event.Modifiers()&tcell.ModShift != 0:
		return "Backtab"
	default:
		return tcell.KeyNames[key]
	}
}

func (b *Browser) handle(event tcell.Event) {
	switch event := event.(type) {
	case *tcell.EventKey:
		b.press(keyName(event))
	case *tcell.EventMouse:
		b.point(event)
	}
}

func (b *Browser) press(key string) {
	b.message = ""
	switch {
	case key == "Ctrl-C" || b.done():
		b.views = nil
	case b.waiting != nil && (key == "Esc" || key == "q"):
		b.waiting = nil
	case b.waiting != nil:
		b.waiting.keys = append(b.waiting.keys, key)
	case b.prompt != nil:
		b.edit(key)
	default:
		if key = b.translate(key); !b.top().press(key) {
			b.pressShared(key)
		}
	}
}

// translate settles the one key that perf and vi both claim: k zooms to the
// kernel, but moves up for someone who has moved down with j, and where there is no zooming.
func (b *Browser) translate(key string) string {
	b.usesVi = b.usesVi || key == "j"
	if synonym, ok := synonyms[key]; ok {
		return synonym
	}
	if key != "k" {
		return key
	}
	if _, inRows := b.top().(*rowsView); inRows && !b.usesVi {
		return "K"
	}
	return "Up"
}

func (b *Browser) point(event *tcell.EventMouse) {
	pressed := event.Buttons() &^ b.buttons // a drag repeats the button
	b.buttons = event.Buttons() & (tcell.ButtonPrimary | tcell.ButtonSecondary)
	if pressed == 0 || b.prompt != nil || b.waiting != nil {
		return
	}
	x, y := event.Position()
	switch {
	case pressed&tcell.WheelUp != 0:
		b.repeat("Up", wheelLines)
	case pressed&tcell.WheelDown != 0:
		b.repeat("Down", wheelLines)
	case pressed&tcell.ButtonSecondary != 0 && len(b.views)+len(b.zooms) > 1:
		b.press("Esc")
	case pressed&tcell.ButtonPrimary != 0 && y >= 1 && y <= b.area.height:
		b.message = ""
		b.top().click(x, y-1)
	}
}

func (b *Browser) repeat(key string, times int) {
	for range times {
		b.press(key)
	}
}

// motion returns the number of lines that a key moves down by, on a page of some lines.
func motion(key string, page int) (lines int, ok bool) {
	page = max(page, 1)
	lines, ok = map[string]int{"Down": 1, "Up": -1, "PgDn": page, "PgUp": -page, "Ctrl-D": (page + 1) / 2, "Ctrl-U": -(page + 1) / 2}[key]
	return lines, ok
}

// A shift is how many cells of each line are scrolled out to the left.
type shift int

func (s *shift) press(key string) bool {
	const step = 16
	switch key {
	case ">":
		*s += step
	case "<":
		*s = max(*s-step, 0)
	default:
		return false
	}
	return true
}
