package tui

import (
	"strings"

	"github.com/rivo/uniseg"

	"github.com/perfrep/perfrep/internal/text/printable"
)

// A page is text to read: the help, or the warnings.
type page struct {
	*Browser
	name   string
	text   []string
	scroll int
}

func newPage(b *Browser, name string, text []string) *page {
	return &page{Browser: b, name: name, text: text}
}

func (p *page) title() string  { return p.name }
func (p *page) click(_, _ int) {}

func (p *page) hints() string {
	if p.scroll+p.area.height < len(p.lines()) {
		return "q back  Space more"
	}
	return "q back"
}

func (p *page) press(key string) bool {
	switch lines, ok := motion(key, p.area.height); {
	case ok:
		p.scroll += lines
	case key == "Home":
		p.scroll = 0
	case key == "End":
		p.scroll = len(p.lines())
	case key == "?" || key == "w" || key == "Enter":
		p.back()
	default:
		return false
	}
	p.clampScroll()
	return true
}

func (p *page) clampScroll() { p.scroll = max(min(p.scroll, len(p.lines())-p.area.height), 0) }

func (p *page) lines() (lines []string) {
	for line := range strings.SplitSeq(strings.Join(p.text, "\n"), "\n") {
		lines = append(lines, wrap(line, p.area.width)...)
	}
	return lines
}

// wrap breaks a line at a width, between words where it can.
func wrap(line string, width int) (lines []string) {
	for line = printable.String(line); ; {
		end := fitting(line, width)
		if end == len(line) {
			return append(lines, line)
		}
		if space := strings.LastIndexByte(line[:end], ' '); space > 0 {
			end = space + 1
		}
		lines, line = append(lines, line[:end]), line[end:]
	}
}

// fitting returns the length of the start of text that fits a width. It has at least one character.
func fitting(text string, width int) (end int) {
	for clusters := uniseg.NewGraphemes(text); clusters.Next(); {
		if width -= clusters.Width(); width < 0 && end > 0 {
			break
		}
		_, end = clusters.Positions()
	}
	return end
}

func (p *page) draw(c canvas) {
	p.clampScroll()
	for y, line := range p.lines()[p.scroll:] {
		c.line(y, false).write(line, plain)
	}
}
