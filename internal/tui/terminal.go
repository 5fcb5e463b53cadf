package tui

import (
	"errors"
	"fmt"
	"os"

	"github.com/gdamore/tcell/v2"
)

// A Terminal is the user's, whatever the standard input is.
type Terminal struct {
	screen tcell.Screen
	color  bool
}

// OpenTerminal finds out whether there is a terminal to browse on, and leaves it as it is.
func OpenTerminal(color bool) (*Terminal, error) {
	if err := checkTerminal(); err != nil {
		return nil, fmt.Errorf("there is no terminal to read keys from: %w", err)
	}
	tcell.SetEncodingFallback(tcell.EncodingFallbackASCII) // for a locale that is neither UTF-8 nor C
	screen, err := tcell.NewScreen()
	if err != nil {
		return nil, fmt.Errorf("the terminal %q is unknown, so try TERM=xterm: %w", os.Getenv("TERM"), err)
	}
	return &Terminal{screen, color}, nil
}

// Run shows a browser until the user quits, or until a signal arrives, which it returns.
// However it ends, even by a panic, the terminal is as before.
func (t *Terminal) Run(b *Browser, signals <-chan os.Signal) (os.Signal, error) {
	stops, release := catchStop()
	defer release()
	if err := t.screen.Init(); err != nil {
		return nil, fmt.Errorf("can't use the terminal: %w", err)
	}
	defer t.screen.Fini()
	t.screen.EnableMouse(tcell.MouseButtonEvents)
	events, quit := make(chan tcell.Event, 64), make(chan struct{})
	defer close(quit)
	go t.screen.ChannelEvents(events, quit)

	b.draw(t.screen, t.color)
	b.prepare()
	for {
		var err error
		select {
		case signal := <-signals:
			return signal, nil
		case <-stops:
			err = t.suspend()
		case finish := <-b.finished:
			finish()
		case event := <-events:
			err = t.handle(b, event)
		}
		if err != nil || b.done() {
			return nil, err
		}
		if len(events) == 0 { // keys that a slow line has queued up need only one picture
			b.draw(t.screen, t.color)
		}
	}
}

func (t *Terminal) handle(b *Browser, event tcell.Event) error {
	switch event := event.(type) {
	case nil:
		return errors.New("the terminal has gone")
	case *tcell.EventError:
		return fmt.Errorf("the terminal has gone: %w", event)
	case *tcell.EventKey:
		switch keyName(event) {
		case "Ctrl-Z":
			return t.suspend()
		case "Ctrl-L":
			t.screen.Sync()
			return nil
		}
	}
	b.handle(event)
	return nil
}

// suspend gives the terminal back to the shell, until that continues the program.
func (t *Terminal) suspend() error {
	if err := t.screen.Suspend(); err != nil {
		return err
	}
	stopJob()
	return t.screen.Resume()
}
