package tui

import (
	"unicode/utf8"
)

// A prompt is a search that is being typed.
type prompt struct {
	text    string
	changed func(text string)
}

// search lets the user type a text, and passes it on after each key.
func (b *Browser) search(changed func(text string)) {
	b.prompt = &prompt{changed: changed}
	changed("")
}

func (b *Browser) edit(key string) {
	p := b.prompt
	switch {
	case key == "Enter" || key == "Ctrl-J" || key == "Down" || key == "Up":
		b.prompt = nil
		return
	case key == "Esc":
		p.text, b.prompt = "", nil
	case key == "Ctrl-U":
		p.text = ""
	case key == "Backspace":
		_, size := utf8.DecodeLastRuneInString(p.text)
		p.text = p.text[:len(p.text)-size]
	case utf8.RuneCountInString(key) == 1:
		p.text += key
	}
	p.changed(p.text)
}
