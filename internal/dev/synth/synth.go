// Package synth makes up recordings of any size, with the files that name their code.
package synth

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"

	"github.com/perfrep/perfrep/perfdata"
)

// A Workload records what some imagined programs do, at size n.
type Workload func(r *Recorder, n int)

// An Input is a recording on disk.
type Input struct {
	Path  string
	SymFS string // the root of the recorded paths
}

// A Sample is the truth about one recorded sample.
type Sample struct {
	PID    int32
	Comm   string
	Cgroup string   // empty if cgroups aren't recorded
	Stack  []string // innermost first; just the sampled function if chains aren't recorded
}

// Write records a workload into an empty folder, the same way each time.
// observe, unless nil, is told of each sample.
func Write(dir string, workload Workload, n int, observe func(Sample)) (Input, error) {
	in := Input{Path: filepath.Join(dir, "perf.data"), SymFS: filepath.Join(dir, "root")}
	out, err := os.Create(in.Path)
	if err != nil {
		return in, err
	}
	r := &Recorder{out: out, root: in.SymFS, observe: observe, random: rand.New(rand.NewPCG(1, 2))}
	r.fail(os.MkdirAll(filepath.Join(r.root, "tmp"), 0o777))
	workload(r, n)
	if r.writer != nil {
		r.fail(r.writer.Close())
	}
	return in, errors.Join(r.err, out.Close())
}

// A Recorder is what a [Workload] writes to.
type Recorder struct {
	out     *os.File
	root    string
	observe func(Sample)
	random  *rand.Rand

	// These take effect if set before the first record.
	chains, cgroups, pipe, roundless bool

	writer  *perfdata.Writer
	records uint64
	scratch perfdata.Sample
	err     error
}

const (
	tick            = 1000 // nanoseconds from one record to the next
	recordsPerRound = 10_000
)

func (r *Recorder) fail(err error) { r.err = cmp.Or(r.err, err) }

// now is the time of the next record.
func (r *Recorder) now() perfdata.Moment { return perfdata.Moment{Time: (r.records + 1) * tick} }

func (r *Recorder) header() *perfdata.Header {
	const software, monotonic = 1, 1
	event := &perfdata.Event{
		Name: "cpu-clock", Type: software, IDs: []uint64{1}, ClockID: monotonic,
		Flags:        perfdata.FlagSampleIDAll | perfdata.FlagUseClockID,
		SampleFields: perfdata.SampleIP | perfdata.SampleTID | perfdata.SampleTime | perfdata.SamplePeriod,
	}
	if r.chains {
		event.SampleFields |= perfdata.SampleCallchain
	}
	if r.cgroups {
		event.SampleFields |= perfdata.SampleCgroup
		event.Flags |= perfdata.FlagCgroup
	}
	return &perfdata.Header{Arch: "x86_64", Pipe: r.pipe, Events: []*perfdata.Event{event}}
}

func (r *Recorder) write(record perfdata.Record) {
	if r.writer == nil && r.err == nil {
		r.writer, r.err = perfdata.NewWriter(r.out, r.header())
	}
	if r.err != nil {
		return
	}
	r.err = r.writer.Write(record)
	if r.records++; r.records%recordsPerRound == 0 && !r.roundless {
		r.fail(r.writer.Write(&perfdata.Round{}))
	}
}

func (r *Recorder) writeFile(recorded string, data []byte) {
	r.fail(os.WriteFile(filepath.Join(r.root, filepath.FromSlash(recorded)), data, 0o666))
}

// A function is a piece of code in some process, named by its number.
type function struct {
	number int
	start  perfdata.Address
}

const functionSize = 256

func (f function) name() string { return "f" + strconv.Itoa(f.number) }

// sample records that a process was in the given functions, innermost first.
func (r *Recorder) sample(p process, stack ...function) {
	ip := stack[0].start + perfdata.Address(r.random.IntN(functionSize))
	chain := r.scratch.Callchain[:0]
	if r.chains {
		chain = append(chain, perfdata.ContextUser, ip)
		for _, caller := range stack[1:] {
			chain = append(chain, caller.start+functionSize/2)
		}
	}
	r.scratch = perfdata.Sample{Moment: r.now(), Mode: perfdata.ModeUser, PID: p.pid, TID: p.pid, IP: ip, Period: 1, Callchain: chain, Cgroup: p.cgroup.id}
	r.write(&r.scratch)
	if r.observe != nil {
		truth := Sample{PID: p.pid, Comm: p.comm, Cgroup: p.cgroup.path}
		for _, f := range stack {
			truth.Stack = append(truth.Stack, f.name())
		}
		r.observe(truth)
	}
}

// pick returns one of the items at random.
func pick[T any](r *Recorder, items []T) T { return items[r.random.IntN(len(items))] }
