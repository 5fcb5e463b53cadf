package flame

import (
	"encoding/xml"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/text/printable"
)

// A Paint is what a box's colour says.
type Paint uint8

// The values of Paint.
const (
	Neutral Paint = iota
	Program
	Library
	Kernel
	Inlined
	Regressed
	Improved
)

// paints are light, for dark text on any page. Neighbours differ by a shade that
// their names choose. Changes have a mark too, for those who can't tell the colours.
var paints = [...]struct {
	legend, mark string
	shades       []string
}{
	Neutral:   {"", "", []string{"#d3d8de"}},
	Program:   {"program", "", []string{"#f9b465", "#fbc276", "#f7a76c"}},
	Library:   {"library", "", []string{"#86cfc4", "#9bd8c4", "#8bcbd6"}},
	Kernel:    {"kernel", "", []string{"#c3aeee", "#d0b8f0", "#b9b0f0"}},
	Inlined:   {"inlined", "", []string{"#f6e3a8", "#f9ebbd", "#f1dda6"}},
	Regressed: {"regressed", "▲ ", []string{"#ff8a50"}},
	Improved:  {"improved", "▼ ", []string{"#6cb8ff"}},
}

// The measures of a picture, in pixels.
const (
	pictureWidth = 1200
	margin       = 10
	graphWidth   = pictureWidth - 2*margin
	headHeight   = 34
	rowHeight    = 18
	letterWidth  = 7.25 // of a monospace font at 12px
	padding      = 3
)

// The picture has a ground of its own, since a page's theme may differ from the browser's.
const style = `<style>.flame text{font:12px ui-monospace,Menlo,Consolas,"DejaVu Sans Mono",monospace;fill:#1b1f24}` +
	`.flame .ground{fill:#fff}.flame g:hover rect{stroke:#1b1f24}` +
	`@media(prefers-color-scheme:dark){.flame .ground{fill:#0d1117}.flame .head{fill:#e6edf3}` +
	`.flame g:hover rect{stroke:#fff}.flame .plain rect{fill:#39414b}.flame .plain text{fill:#e6edf3}}</style>`

// SVG draws the tree with its root on top, as a document that may also stand
// inside HTML. For each box, describe gives its paint and the lines that follow its name in the hover.
func (t *Tree) SVG(title string, describe func(Box) (Paint, []string)) string {
	boxes, rows := t.layOut(graphWidth)
	height := headHeight + rows*rowHeight + margin
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" class="flame" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img" aria-label="Flame graph: %s">`+"\n",
		pictureWidth, height, escape(printable.String(title)))
	svg.WriteString(style + "\n" + `<rect class="ground" width="100%" height="100%" rx="6" fill="#fff"/>` + "\n")
	var used [len(paints)]bool
	for _, b := range boxes {
		var hover []string
		b.Paint, hover = describe(b)
		used[b.Paint] = true
		drawBox(&svg, b, boxes[0].Total.Width, append(hover, t.foldedNames(b)...))
	}
	drawHead(&svg, title, used[:])
	return svg.String() + "</svg>\n"
}

// foldedNames lists the first frames that a box stands for.
func (t *Tree) foldedNames(b Box) (names []string) {
	const listed, columns = 16, 80
	for i, id := range b.folded {
		if i == listed {
			return append(names, "…")
		}
		names = append(names, shorten(t.frames.Values[id].Name, columns))
	}
	return names
}

func drawBox(svg *strings.Builder, b Box, total float64, hover []string) {
	const hoverColumns, leastColumns = 400, 3
	x, y, width := float64(margin), headHeight+b.row*rowHeight, float64(graphWidth)
	if total > 0 {
		x, width = margin+graphWidth*b.start/total, graphWidth*b.Total.Width/total
	}
	lines := slices.Concat([]string{b.Name, b.File}, hover)
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
	for i, line := range lines {
		lines[i] = escape(shorten(line, hoverColumns))
	}
	paint, class := paints[b.Paint], ""
	if b.Paint == Neutral {
		class = ` class="plain"`
	}
	shade := paint.shades[crc32.ChecksumIEEE([]byte(b.Name))%uint32(len(paint.shades))]
	gap := min(1, width/4)
	fmt.Fprintf(svg, `<g%s><title>%s</title><rect x="%.1f" y="%d" width="%.1f" height="%d" rx="2" fill="%s"/>`,
		class, strings.Join(lines, "&#10;"), x, y, width-gap, rowHeight-1, shade)
	label, columns := paint.mark, int((width-2*padding)/letterWidth)
	if room := columns - len([]rune(paint.mark)); room >= leastColumns {
		label += shorten(b.Name, room)
	}
	if label != "" && columns > 0 {
		fmt.Fprintf(svg, `<text x="%.1f" y="%d">%s</text>`, x+padding, y+rowHeight-5, escape(label))
	}
	svg.WriteString("</g>\n")
}

// drawHead writes the legend from the right, and the title in the room that is left.
func drawHead(svg *strings.Builder, title string, used []bool) {
	const baseline, swatch = 21, 12
	x := float64(pictureWidth - margin)
	for i, paint := range slices.Backward(paints[:]) {
		if !used[i] || paint.legend == "" {
			continue
		}
		words := paint.mark + paint.legend
		x -= letterWidth*float64(len([]rune(words))) + 2*swatch
		fmt.Fprintf(svg, `<rect x="%.1f" y="%d" width="%d" height="%[3]d" rx="2" fill="%s"/><text class="head" x="%.1f" y="%d">%s</text>`+"\n",
			x, baseline-swatch+2, swatch, paint.shades[0], x+swatch+4, baseline, words)
	}
	fmt.Fprintf(svg, `<text class="head" x="%d" y="%d">%s</text>`+"\n",
		margin, baseline, escape(fit(printable.String(title), int((x-2*margin)/letterWidth))))
}

// escape also replaces the characters that XML forbids.
func escape(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // a Builder takes all
	return escaped.String()
}
