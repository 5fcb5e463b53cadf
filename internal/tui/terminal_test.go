package tui

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gdamore/tcell/v2"
)

type watchedScreen struct {
	tcell.Screen
	restored bool
}

func (s *watchedScreen) Fini() {
	s.restored = true
	s.Screen.Fini()
}

func TestPanicInBackgroundRestoresTerminal(t *testing.T) {
	u, screen := browseExample(t), &watchedScreen{Screen: tcell.NewSimulationScreen("")}
	u.options.Warnings = func() []string { panic("out of order") }
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.Contains(cause, "out of order") || !screen.restored {
			t.Errorf("restored is %v after %s", screen.restored, cause)
		}
	}()
	_, _ = (&Terminal{screen: screen}).Run(u.Browser, nil)
}
