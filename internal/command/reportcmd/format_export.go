package reportcmd

import (
	"io"

	"github.com/perfrep/perfrep/internal/format/export"
)

func writePprof(w io.Writer, r *results) error { return export.Pprof(w, r.profile.Header, r.stacks) }

func writeFolded(w io.Writer, r *results) error { return export.Folded(w, r.stacks) }

func writeCSV(w io.Writer, r *results) error { return export.CSV(w, r.tables) }

// markdownRows is about what people read in a comment.
const markdownRows = 50

func writeMarkdown(w io.Writer, r *results) error {
	// Any --percent-limit lifts the limit on rows. That 0 was given can be told only from the graph's threshold, which it sets too.
	if r.command.options.MinPercent > 0 || r.command.stacks.graph.MinPercent == 0 {
		return export.Markdown(w, r.tables, 0)
	}
	return export.Markdown(w, r.tables, markdownRows)
}
