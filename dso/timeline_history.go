package dso

import (
	"sort"

	"github.com/perfrep/perfrep/perfdata"
)

// A history is the values that something has had, oldest first.
type history[T any] []change[T]

type change[T any] struct {
	at      perfdata.Moment
	version Version // of the Timeline that first had it
	value   T
}

// latest returns the current value, or the zero value if there has been none.
func (h history[T]) latest() (value T) { return h.after(len(h)) }

// after returns the value after count changes.
func (h history[T]) after(count int) (value T) {
	if count > 0 {
		value = h[count-1].value
	}
	return value
}

// add appends a change. One that comes too late for its true place takes effect
// with the last, since that was built on a state without it.
func (h *history[T]) add(at perfdata.Moment, version Version, value T) {
	if n := len(*h); n > 0 && at.Compare((*h)[n-1].at) < 0 {
		at = (*h)[n-1].at
	}
	*h = append(*h, change[T]{at, version, value})
}

// A query asks how things stood at a moment, and learns how long they stood so.
type query struct {
	at       perfdata.Moment
	version  Version
	from, to uint64
}

// count returns how many changes came before the query's moment.
func (h history[T]) count(q *query) int {
	n := sort.Search(len(h), func(i int) bool { return h[i].version > q.version || h[i].at.Compare(q.at) >= 0 })
	if n > 0 {
		q.from = max(q.from, h[n-1].at.Time)
	}
	if n < len(h) && h[n].version <= q.version {
		q.to = min(q.to, h[n].at.Time)
	}
	return n
}

func (h history[T]) valueFor(q *query) T { return h.after(h.count(q)) }
