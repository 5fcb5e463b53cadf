package synth

import (
	"strconv"

	"github.com/perfrep/perfrep/perfdata"
)

// Samples is n samples of four processes, in 10,000 functions.
func Samples(r *Recorder, n int) {
	const functions = 10_000
	first, all := r.launch(functions)
	processes := []process{first, r.fork(first, first.pid+1), r.fork(first, first.pid+2), r.fork(first, first.pid+3)}
	for range n {
		r.sample(pick(r, processes), pick(r, all))
	}
}

// RoundlessPipe is [Samples] as a pipe with no round markers, so that no sample
// can be resolved before its end.
func RoundlessPipe(r *Recorder, n int) {
	r.pipe, r.roundless = true, true
	Samples(r, n)
}

// DeepStacks is 1,000 stacks of up to n different functions. All follow one
// chain of calls for a part of its length, and end in one of a few leaves.
func DeepStacks(r *Recorder, n int) {
	r.stacks(1000, n, n)
}

// RecursiveStacks is [DeepStacks] with a chain of three functions that call each other.
func RecursiveStacks(r *Recorder, n int) {
	r.stacks(1000, n, 3)
}

// CallChains is n samples with stacks of up to 40 functions.
func CallChains(r *Recorder, n int) {
	r.stacks(n, 40, 40)
}

// Workers is n processes of a server. Each has 20 samples, of the same 1,000 stacks.
func Workers(r *Recorder, n int) { r.workers(n, false) }

// NamedWorkers is [Workers] with a name for each, so that each has rows of its own.
func NamedWorkers(r *Recorder, n int) { r.workers(n, true) }

func (r *Recorder) workers(n int, named bool) {
	const functions, depth, samples = 50, 20, 20
	r.chains = true
	parent, all := r.launch(functions)
	stacks := make([][]function, 1000)
	for i := range stacks {
		for range depth {
			stacks[i] = append(stacks[i], pick(r, all))
		}
	}
	for i := range n {
		worker := r.fork(parent, parent.pid+1+int32(i))
		if named {
			worker.comm = "worker-" + strconv.Itoa(i)
			r.write(&perfdata.Comm{Moment: r.now(), PID: worker.pid, TID: worker.pid, Name: worker.comm})
		}
		for range samples {
			r.sample(worker, pick(r, stacks)...)
		}
	}
}

func (r *Recorder) stacks(count, depth, callers int) {
	const leaves = 10
	r.chains = true
	p, all := r.launch(leaves + callers)
	chain := make([]function, depth)
	for i := range chain {
		chain[depth-1-i] = all[leaves+i%callers]
	}
	var stack []function
	for range count {
		stack = append(stack[:0], chain[r.random.IntN(depth):]...)
		stack[0] = pick(r, all[:leaves])
		r.sample(p, stack...)
	}
}
