package report

import (
	"cmp"
	"io"
	"runtime"
)

// A page ends once it has so many rows, or its graphs so many suffixes.
const (
	pageRows     = 512
	pageSuffixes = 4096
)

// One graph can be gigabytes, so a page is sent in pieces of about pieceSize
// bytes, of which only pagePieces may wait to be written.
const (
	pieceSize  = 1 << 20
	pagePieces = 8
)

// A page is consecutive rows, whose text one goroutine makes.
type page struct {
	from, to int
	graphs   []rowGraph
	text     chan []byte
}

func (t *textTable) pages() []page {
	var pages []page
	var graphs []rowGraph
	if t.graphs != nil {
		graphs = t.graphs.rows
	}
	for from := 0; from < t.rowCount(); {
		to, n := min(from+pageRows, t.rowCount()), 0
		for suffixes := 0; n < len(graphs) && graphs[n].row < to; n++ {
			if suffixes += t.graphs.size(graphs[n]); suffixes >= pageSuffixes {
				to = graphs[n].row + 1
			}
		}
		pages = append(pages, page{from, to, graphs[:n], make(chan []byte, pagePieces)})
		from, graphs = to, graphs[n:]
	}
	return pages
}

// writeRows makes the pages on all CPUs, a few ahead of the one that it writes.
func (t *textTable) writeRows(out io.Writer) (err error) {
	pages := t.pages()
	workers := min(runtime.GOMAXPROCS(0), len(pages))
	ahead := min(3*workers, len(pages))
	jobs, spare := make(chan page, ahead), make(chan []byte, ahead*pagePieces)
	defer close(jobs)
	for range workers {
		go t.makePages(jobs, spare)
	}
	for _, p := range pages[:ahead] {
		jobs <- p
	}
	for i, sent := 0, ahead; i < sent; i++ {
		for piece := range pages[i].text {
			if err == nil { // after a failure, the pages under way are still taken
				_, err = out.Write(piece)
			}
			select {
			case spare <- piece[:0]:
			default:
			}
		}
		if err == nil && sent < len(pages) {
			jobs <- pages[sent]
			sent++
		}
	}
	return err
}

func (t *textTable) makePages(jobs <-chan page, spare <-chan []byte) {
	buffer := func() []byte {
		select {
		case b := <-spare:
			return b
		default:
			return nil
		}
	}
	w := &graphWriter{layout: &t.TextOptions, separator: cmp.Or(t.Separator, ";")}
	if t.graphs != nil {
		w.graphBuilder = newGraphBuilder(t.graphs)
	}
	var scratch Row
	for p := range jobs {
		w.text = buffer()
		w.send = func(piece []byte) []byte {
			p.text <- piece
			return buffer()
		}
		for i := p.from; i < p.to; i++ {
			w.text = t.appendRow(w.text, i, &scratch)
			if len(p.graphs) > 0 && p.graphs[0].row == i {
				w.writeGraph(p.graphs[0])
				p.graphs = p.graphs[1:]
			}
		}
		p.text <- w.text
		close(p.text)
	}
}
