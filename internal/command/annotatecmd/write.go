package annotatecmd

import (
	"io"
	"runtime"
	"sync"

	"github.com/perfrep/perfrep/internal/annotate"
	"github.com/perfrep/perfrep/internal/annotate/listing"
)

// A result is the listing of a request, or the reason why there is none.
type result struct {
	request
	text []byte
	err  error
}

// write writes the listings in order. Other CPUs work a bounded way ahead, so
// that a pager shows the first at once, and memory doesn't grow with their number.
func (a *Command) write(w io.Writer, selection *annotate.Selection, wanted []request, problems *problems) error {
	var running sync.WaitGroup
	defer running.Wait() // they read files that the caller unmaps
	results, started := make([]chan result, len(wanted)), 0
	for i := range wanted {
		for ; started < min(i+8*runtime.GOMAXPROCS(0), len(wanted)); started++ {
			done, r := make(chan result, 1), wanted[started]
			running.Go(func() { done <- a.list(selection, r) })
			results[started] = done
		}
		r := <-results[i]
		if problems.add(r); r.err != nil {
			continue
		}
		if _, err := w.Write(r.text); err != nil {
			return err
		}
	}
	return nil
}

func (a *Command) list(selection *annotate.Selection, r request) result {
	an, err := selection.Annotate(r.function)
	if err != nil {
		return result{request: r, err: err}
	}
	return result{request: r, text: listing.Text(an, r.events, selection.Total, a.text)}
}
