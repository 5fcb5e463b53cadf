package report

import (
	"cmp"
	"io"
	"runtime"
	"sync"
)

// A page ends once it has so many rows, or its graphs so many strands.
const (
	pageRows    = 512
	pageStrands = 4096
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
	for from := 0; from < len(t.Rows); {
		to, n := min(from+pageRows, len(t.Rows)), 0
		for strands := 0; n < len(graphs) && graphs[n].row < to; n++ {
			if strands += t.graphs.size(graphs[n]); strands >= pageStrands {
				to = graphs[n].row + 1
			}
		}
		pages = append(pages, page{from, to, graphs[:n], make(chan []byte, 1)})
		from, graphs = to, graphs[n:]
	}
	return pages
}

// writeRows makes the pages on all CPUs, a few ahead of the one that it writes.
func (t *textTable) writeRows(out io.Writer) error {
	type job struct {
		page
		buffer []byte
	}
	pages := t.pages()
	workers := min(runtime.GOMAXPROCS(0), len(pages))
	ahead := min(3*workers, len(pages))
	jobs := make(chan job, ahead)
	var running sync.WaitGroup
	defer running.Wait()
	defer close(jobs)
	for range workers {
		running.Go(func() {
			var w *graphWriter
			if t.graphs != nil {
				w = &graphWriter{grower: newGrower(t.graphs), separator: cmp.Or(t.Separator, ";")}
			}
			for j := range jobs {
				j.text <- t.appendPage(j.buffer, j.page, w)
			}
		})
	}
	for _, p := range pages[:ahead] {
		jobs <- job{page: p}
	}
	for i, p := range pages {
		text := <-p.text
		if _, err := out.Write(text); err != nil {
			return err
		}
		if i+ahead < len(pages) {
			jobs <- job{pages[i+ahead], text[:0]}
		}
	}
	return nil
}

func (t *textTable) appendPage(b []byte, p page, w *graphWriter) []byte {
	for i := p.from; i < p.to; i++ {
		b = t.appendRow(b, i)
		if len(p.graphs) > 0 && p.graphs[0].row == i {
			b, p.graphs = w.appendGraph(b, p.graphs[0]), p.graphs[1:]
		}
	}
	return b
}
