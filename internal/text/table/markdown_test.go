package table

import (
	"strings"
	"testing"
)

func TestMarkdownKeepsNamesAsText(t *testing.T) {
	table := Table{Columns: []Column{{Title: "Text"}, {Title: "Code", Code: true}}}
	table.Add("<a>|*_`", "`f|<T>")
	for _, want := range []string{"\\<a\\>\\|\\*\\_\\`", "`` `f\\|<T> ``"} {
		if got := table.Markdown(); !strings.Contains(got, want) {
			t.Errorf("%s is not in:\n%s", want, got)
		}
	}
}
