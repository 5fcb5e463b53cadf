package waits

import (
	"sort"
	"time"

	"github.com/perfrep/perfrep/perfdata"
)

// A loss is a time in which records may be missing. If both a thread's switch onto
// a CPU and its next one off it are, two waits and the run between look like one wait.
type loss struct {
	from, to uint64
	guessed  bool // it may have begun earlier
}

// guessedLoss is how long a loss is taken to have lasted when its CPU is unknown.
const guessedLoss = uint64(time.Second)

// losses works out when a recording lost records. The kernel tells of a loss only
// with the next record that fits in that CPU's buffer, and gives both the same time.
type losses struct {
	all     []loss           // in order, and apart
	latest  map[int32]uint64 // the time of each CPU's latest record
	pending uint64           // the time of a loss whose CPU the next record will tell

	timed, summed uint64 // counts of lost records: told at the time, and at the end
	untimed       bool
}

func (l *losses) take(r *perfdata.Lost) {
	switch {
	case r.Filtered || r.Count == 0:
	case r.Samples:
		l.summed += r.Count
	case r.Time == 0:
		l.untimed = true
	default:
		l.guessPending()
		l.pending, l.timed = r.Time, l.timed+r.Count
	}
}

// see takes any record but a loss. Its CPU may be -1.
func (l *losses) see(cpu int32, now uint64) {
	if before, known := l.latest[cpu]; known && l.pending != 0 && l.pending == now {
		l.add(loss{from: before, to: now})
		l.pending = 0
	}
	if l.guessPending(); cpu >= 0 {
		l.latest[cpu] = now
	}
}

// guessPending gives up on learning the CPU of a pending loss.
func (l *losses) guessPending() {
	if l.pending != 0 {
		l.add(guessLoss(l.pending))
		l.pending = 0
	}
}

func guessLoss(to uint64) loss { return loss{from: to - min(to, guessedLoss), to: to, guessed: true} }

// finish adds the loss of a buffer that got no record after it was full, which may be any CPU's.
func (l *losses) finish(end uint64) {
	if l.guessPending(); !l.untimed && l.summed <= l.timed {
		return
	}
	last := guessLoss(end)
	if len(l.latest) > 0 {
		last = loss{from: end, to: end}
		for _, latest := range l.latest {
			last.from = min(last.from, latest)
		}
	}
	l.add(last)
}

func (l *losses) add(next loss) {
	for n := len(l.all); n > 0 && l.all[n-1].to >= next.from; n-- {
		last := l.all[n-1]
		next, l.all = loss{min(last.from, next.from), max(last.to, next.to), last.guessed || next.guessed}, l.all[:n-1]
	}
	l.all = append(l.all, next)
}

// certain returns how much of a wait came before any loss.
func (l *losses) certain(start, length uint64) uint64 {
	i := sort.Search(len(l.all), func(i int) bool { return l.all[i].to > start })
	switch {
	case i == len(l.all) || l.all[i].from >= start+length:
		return length
	case l.all[i].guessed:
		return 0
	}
	return max(l.all[i].from, start) - start
}
