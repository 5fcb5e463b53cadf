package table

import (
	"regexp"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestLongTablesAreLaidOutAsTablewriterDoes(t *testing.T) {
	table := Table{Columns: []Column{{Title: "Name"}, {Title: "Share", Number: true}, {Title: "Symbol", Code: true}}}
	table.Add("日本語", "1.00%", "f")
	table.Add("", "100.00%", "operator+")
	table.Add("a\tb", "", "g")
	if diff := cmp.Diff(table.Text("  "), table.longText("  ")); diff != "" {
		t.Errorf("text, -tablewriter +long:\n%s", diff)
	}

	padding := regexp.MustCompile(` +|-+`)
	short := table.Markdown()
	for len(table.Rows) < maxPadded/10 {
		table.Rows = append(table.Rows, table.Rows...)
	}
	want, long := padding.ReplaceAllString(short, ""), table.Markdown()
	if got := padding.ReplaceAllString(long[:len(short)], ""); !table.isLong() || got[:len(want)] != want {
		t.Errorf("Markdown, got:\n%s\nwant:\n%s", got, want)
	}
}
