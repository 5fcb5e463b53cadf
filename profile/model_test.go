package profile_test

import (
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/perfrep/perfrep/internal/dev/property"
	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// randomHistory returns records in time order: a few processes, with two threads
// each, that map, fork, exec and are sampled. Pids get reused.
func randomHistory(random *rand.Rand, length int) []perfdata.Record {
	var records []perfdata.Record
	for pid := int32(100); pid < 140; pid += 10 {
		records = append(records, &perfdata.Comm{PID: pid, TID: pid, Name: "init"},
			&perfdata.Fork{PID: pid, TID: pid + 1, ParentPID: pid, ParentTID: pid})
	}
	for i := range length {
		time, pid := uint64(1000+i), 100+10*random.Int32N(4)
		tid, address := pid+random.Int32N(2), perfdata.Address(0x10000+0x100*random.IntN(64))
		switch other := 100 + 10*random.Int32N(4); {
		case random.IntN(4) > 0:
			s := sample(time, tid, address+8, 1+random.Uint64N(1000))
			s.PID = pid
			records = append(records, s)
		case random.IntN(3) > 0:
			records = append(records, mmap(time, pid, address, 0x100*(1+random.Uint64N(16)), fmt.Sprint("/gone/lib", i%7)))
		case other == pid:
			records = append(records, &perfdata.Comm{Moment: at(time), PID: pid, TID: tid, Name: fmt.Sprint("cmd", i%5), Exec: i%3 > 0})
		default:
			records = append(records, &perfdata.Fork{Moment: at(time), PID: other, TID: other, ParentPID: pid, ParentTID: tid},
				&perfdata.Fork{Moment: at(time), PID: other, TID: other + 1, ParentPID: other, ParentTID: other})
		}
	}
	return records
}

// serialModel is the plainest possible reading of a history.
func serialModel(history []perfdata.Record) map[string]uint64 {
	sums, comms, maps := map[string]uint64{}, map[int32]string{}, map[int32][]*perfdata.Mmap{}
	for _, record := range history {
		switch r := record.(type) {
		case *perfdata.Comm:
			comms[r.TID] = r.Name
		case *perfdata.Fork:
			comms[r.TID], maps[r.PID] = comms[r.ParentTID], slices.Clone(maps[r.ParentPID])
		case *perfdata.Mmap:
			maps[r.PID] = append(maps[r.PID], r)
		case *perfdata.Sample:
			file, offset := "[unknown]", uint64(r.IP)
			for _, m := range maps[r.PID] {
				if uint64(r.IP-m.Start) < m.Size {
					file, offset = path.Base(m.Path), uint64(r.IP-m.Start)
				}
			}
			sums[placeName(0, comms[r.TID], file, offset)] += r.Period
		}
	}
	return sums
}

// asRecorded spreads a history over three CPUs' buffers and empties those in
// turn, as perf record does, so that the records are out of order.
func asRecorded(random *rand.Rand, history []perfdata.Record, markRounds bool) []perfdata.Record {
	var file []perfdata.Record
	var buffers [3][]perfdata.Record
	next, cpu := 0, 0
	for i, record := range history {
		if i > 0 && record.When() != history[i-1].When() {
			cpu = random.IntN(len(buffers))
		}
		buffers[cpu] = append(buffers[cpu], record)
		if record.When().Time == 0 || random.IntN(10) > 0 {
			continue
		}
		file, buffers[next] = append(file, buffers[next]...), nil
		if next = (next + 1) % len(buffers); next == 0 && markRounds {
			file = append(file, &perfdata.Round{})
		}
	}
	return slices.Concat(file, buffers[0], buffers[1], buffers[2])
}

// drawRecording writes a random history in a random form, and picks a way to read it.
func drawRecording(t *rapid.T, file string) ([]perfdata.Record, division) {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	history := randomHistory(random, rapid.IntRange(1, 2000).Draw(t, "length"))
	h, records := newHeader(), history
	h.Pipe, h.ZstdLevel = rapid.Bool().Draw(t, "pipe"), rapid.IntRange(0, 1).Draw(t, "zstd")
	if rapid.Bool().Draw(t, "timed") {
		records = asRecorded(random, history, rapid.Bool().Draw(t, "rounds"))
	} else {
		h.Events[0].Flags = 0
	}
	writeFile(t, file, h, records)
	return history, division{
		workers:       rapid.IntRange(1, 8).Draw(t, "workers"),
		chunkSize:     rapid.SampledFrom([]int{1, 500, 1 << 20}).Draw(t, "chunk"),
		waitingBudget: rapid.SampledFrom([]int{0, 1 << 24}).Draw(t, "budget"),
		asStream:      rapid.Bool().Draw(t, "stream"),
	}
}

func TestPipelineEqualsSerialModel(t *testing.T) {
	file := t.TempDir() + "/perf.data"
	property.Check(t, func(t *rapid.T) {
		history, d := drawRecording(t, file)
		p := d.read(t, file, profile.Options{
			ByThread: rapid.Bool().Draw(t, "by thread"), ByAddress: rapid.Bool().Draw(t, "by address"), Stacks: rapid.Bool().Draw(t, "stacks"),
		})
		if diff := cmp.Diff(serialModel(history), periods(p)); diff != "" {
			t.Fatalf("-model +pipeline:\n%s", diff)
		}
	})
}

func TestSerialModelEqualsPerf(t *testing.T) {
	random, file := rand.New(rand.NewPCG(1, 2)), t.TempDir()+"/perf.data"
	history := randomHistory(random, 5000)
	writeFile(t, file, newHeader(), asRecorded(random, history, true))
	perfs := map[string]uint64{}
	for line := range strings.Lines(testenv.Run(t, "", "perf", "report", "-f", "-q", "--stdio", "-F", "period,comm,dso,sym", "-i", file)) {
		if cells := strings.Fields(line); len(cells) == 5 {
			period, err := strconv.ParseUint(cells[0], 10, 64)
			must(t, err)
			offset, err := strconv.ParseUint(cells[4], 0, 64)
			must(t, err)
			perfs[placeName(0, cells[1], cells[2], offset)] += period
		}
	}
	if diff := cmp.Diff(perfs, serialModel(history)); diff != "" {
		t.Errorf("-perf +model:\n%s", diff)
	}
}
