package listing

import "github.com/perfrep/perfrep/internal/annotate"

// A Row is a line of a listing, for a caller that lays it out itself.
type Row struct {
	Figure, Text string // Figure is empty unless the row has code
	Share        float64
	// Instructions has the indexes of those that the row stands for.
	Instructions []int
}

// Rows returns what [Text] has below its heading, for one event, and the title of the figures.
func Rows(an *annotate.Annotation, event int, all annotate.Costs, opts Options) (rows []Row, title string) {
	w := newWriter(an, []int{event}, all, opts)
	w.body()
	rows = make([]Row, len(w.rows))
	for i, r := range w.rows {
		rows[i] = Row{Text: r.text, Share: w.share(r.costs, event), Instructions: r.instructions}
		if r.hasFigures {
			rows[i].Figure = w.figure(r.costs, event)
		}
	}
	return rows, w.columnTitle()
}
