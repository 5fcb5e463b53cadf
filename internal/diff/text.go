package diff

import (
	"strings"

	"github.com/perfrep/perfrep/internal/printable"
	"github.com/perfrep/perfrep/internal/table"
)

// Text returns the result for a terminal; with all, its unchanged rows too.
func (r *Result) Text(all bool) string {
	p := r.page(all)
	blocks := []string{p.headline + ".\n", lines("  ", p.doubts, printable.String)}
	for _, s := range p.sections {
		blocks = append(blocks, printable.String(s.lead)+"\n", s.table.Text("  "), s.end+"\n")
	}
	return paragraphs(append(blocks, lines("Note: ", p.notes, printable.String)))
}

var verdictMarks = map[Verdict]string{Pass: "✅", Regression: "❌", Inconclusive: "⚠️"}

// Markdown returns the result for a pull request's comment or a job's summary.
func (r *Result) Markdown(all bool) string {
	p := r.page(all)
	blocks := []string{"### " + verdictMarks[r.Verdict()] + " " + p.headline + "\n", lines("- ", p.doubts, table.EscapeMarkdown)}
	for _, s := range p.sections {
		blocks = append(blocks, table.EscapeMarkdown(s.lead)+"\n", s.table.Markdown(), s.end+"\n")
	}
	return paragraphs(append(blocks, lines("- Note: ", p.notes, table.EscapeMarkdown)))
}

func lines(prefix string, texts []string, escape func(string) string) string {
	var all strings.Builder
	for _, text := range texts {
		all.WriteString(prefix + escape(text) + "\n")
	}
	return all.String()
}

// paragraphs puts a blank line between the blocks that hold anything.
func paragraphs(blocks []string) string {
	var full []string
	for _, block := range blocks {
		if strings.TrimSpace(block) != "" {
			full = append(full, block)
		}
	}
	return strings.Join(full, "\n")
}
