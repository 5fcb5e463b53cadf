package diff

import (
	"fmt"
	"strings"

	"github.com/perfrep/perfrep/internal/number/intern"
	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/internal/text/table"
)

// Text returns the result for a terminal; with all, its unchanged rows too.
func (r *Result) Text(all bool) string {
	p := r.page(all)
	blocks := []string{r.headline(printable.String) + ".\n", lines("  ", p.doubts, printable.String)}
	for _, s := range p.sections {
		blocks = append(blocks, printable.String(s.lead)+"\n", s.table.Text("  "), s.end+"\n")
	}
	return paragraphs(append(blocks, lines("Note: ", p.notes, printable.String)))
}

var verdictMarks = map[Verdict]string{Pass: "✅", Regression: "❌", Inconclusive: "⚠️"}

// Markdown returns the result for a pull request's comment or a job's summary.
func (r *Result) Markdown(all bool) string {
	p := r.page(all)
	blocks := []string{"### " + verdictMarks[r.Verdict()] + " " + r.headline(table.CodeSpan) + "\n", lines("- ", p.doubts, table.EscapeMarkdown)}
	var long intern.Table[string]
	for _, s := range p.sections {
		abbreviateNames(&s.table, &long)
		blocks = append(blocks, table.EscapeMarkdown(s.lead)+"\n", s.table.Markdown(), s.end+"\n")
	}
	if len(long.Values) > 0 {
		var list strings.Builder
		for i, name := range long.Values {
			fmt.Fprintf(&list, "%d. %s\n", i+1, table.CodeSpan(name))
		}
		blocks = append(blocks, "<details><summary>Names in full</summary>\n", list.String(), "</details>\n")
	}
	return paragraphs(append(blocks, lines("- Note: ", p.notes, table.EscapeMarkdown)))
}

// abbreviateNames keeps long names from stretching a table, since code doesn't
// wrap there. Each gets the number that it has in long, from 1.
func abbreviateNames(t *table.Table, long *intern.Table[string]) {
	const width = 50
	for _, cells := range t.Rows {
		for i, name := range cells {
			if short := abbreviate(name, width); t.Columns[i].Code && short != name {
				cells[i] = fmt.Sprintf("%s [%d]", short, long.Number(name)+1)
			}
		}
	}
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
