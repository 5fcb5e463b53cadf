package listing

import (
	"strings"

	"github.com/perfrep/perfrep/internal/annotate"
)

// A Row is a line of a listing, for a caller that lays it out itself.
type Row struct {
	Figure, Text string // Figure is empty unless the row has code
	Share        float64
	// Instructions has the indexes of those that the row stands for.
	Instructions []int
}

// Rows returns what [Text] has below its heading, for one event, and the title of the figures.
func Rows(an *annotate.Annotation, event int, all annotate.Costs, opts Options) (rows []Row, title string) {
	opts.Color = false
	w := &writer{Options: opts, an: an, events: []int{event}, whole: an.Total, told: map[*annotate.Source]bool{}}
	if opts.Percent.Global {
		w.whole = all
	}
	if an.NoLines != nil {
		w.remark("no source: %v", an.NoLines)
	}
	var code []Row // those that get figures, in order
	if opts.SourceOnly && an.NoLines == nil {
		w.sourceOnly()
		code = w.sourceRows(event)
	} else {
		w.instructions()
		for i := range an.Instructions {
			code = append(code, Row{Share: w.share(an.Instructions[i].Costs, event), Instructions: []int{i}})
		}
	}
	for line := range strings.Lines(w.String()) {
		var row Row
		figure, text, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " :")
		if figure != "" && len(code) > 0 {
			row, code = code[0], code[1:]
		}
		row.Figure, row.Text = strings.TrimSpace(figure), strings.TrimPrefix(text, " ")
		rows = append(rows, row)
	}
	return rows, w.columnTitle()
}

func (w *writer) sourceRows(event int) (rows []Row) {
	view := w.an.SourceView()
	for _, excerpt := range view.Excerpts {
		for _, line := range excerpt.Lines {
			if line.Instructions != nil {
				rows = append(rows, Row{Share: w.share(line.Costs, event), Instructions: line.Instructions})
			}
		}
	}
	return append(rows, Row{Share: w.share(view.Unplaced, event)})
}
