package tui

import "testing"

func TestShortNamesTellConstructorsFromDestructors(t *testing.T) {
	for _, c := range []struct{ name, marked, unmarked string }{
		{"ui::Widget::Widget", "~::Widget", "Widget"},
		{"ui::Widget::~Widget", "~::~Widget", "~Widget"},
		{"~Widget", "~Widget", "~Widget"},
		{"example.com/app/io.Read", "~/io.Read", "io.Read"},
	} {
		if marked, unmarked := shorten(c.name, 10), shortenUnmarked(c.name, 10); marked != c.marked || unmarked != c.unmarked {
			t.Errorf("%s: got %s and %s, want %s and %s", c.name, marked, unmarked, c.marked, c.unmarked)
		}
	}
}
