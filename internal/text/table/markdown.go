package table

import (
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"

	"github.com/perfrep/perfrep/internal/text/printable"
)

// Markdown returns the table in GitHub's flavour. No cell can be taken for markup.
func (t *Table) Markdown() string {
	cell := func(c Column, text string) string {
		if c.Code {
			return strings.ReplaceAll(CodeSpan(text), "|", `\|`) // a table is split before its spans are read
		}
		return EscapeMarkdown(text)
	}
	if t.isLong() {
		return t.longMarkdown(cell)
	}
	return t.render(cell, tablewriter.WithRenderer(renderer.NewMarkdown()))
}

// EscapeMarkdown returns Markdown that shows text as it is, within a line.
func EscapeMarkdown(text string) string {
	var escaped strings.Builder
	for _, r := range printable.String(text) {
		if strings.ContainsRune("\\`*_[]<>|&~$", r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}

// CodeSpan returns Markdown that shows text as code. Its fence has more backticks than it holds in a row.
func CodeSpan(text string) string {
	if text == "" {
		return ""
	}
	text = printable.String(text)
	longest := 0
	for ticks := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(ticks))
	}
	// A parser takes one blank off each end, if both have one.
	if longest > 0 || text[0] == ' ' && strings.Trim(text, " ") != "" {
		text = " " + text + " "
	}
	fence := strings.Repeat("`", longest+1)
	return fence + text + fence
}
