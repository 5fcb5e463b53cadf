package main

import (
	"debug/elf"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/perfdata"
)

// functionAddresses returns an address inside each of some functions of a file.
func functionAddresses(t *testing.T, path string, names ...string) []perfdata.Address {
	t.Helper()
	f, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	symbols, err := f.Symbols()
	if err != nil {
		t.Fatal(err)
	}
	var addresses []perfdata.Address
	for _, name := range names {
		i := slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == name })
		addresses = append(addresses, perfdata.Address(symbols[i].Value+4))
	}
	return addresses
}

// writeRandomStacks writes a recording of two threads, whose stacks recurse and
// end anywhere. Random periods spare it the ties that perf breaks by chance.
func writeRandomStacks(t *testing.T, grouped bool) string {
	t.Helper()
	binary := testenv.Fixture("bin/workers-nopie")
	functions := functionAddresses(t, binary, "_start", "main", "worker", "descend", "draw", "scramble")
	header := &perfdata.Header{Arch: "x86_64"}
	for i, name := range []string{"cpu-clock", "task-clock"} {
		header.Events = append(header.Events, &perfdata.Event{
			Name: name, Type: 1, Config: uint64(i), IDs: []uint64{uint64(i + 1)}, Flags: perfdata.FlagSampleIDAll,
			SampleFields: perfdata.SampleIP | perfdata.SampleTID | perfdata.SampleTime | perfdata.SampleIdentifier |
				perfdata.SamplePeriod | perfdata.SampleCallchain,
		})
	}
	if grouped {
		header.Groups = []perfdata.Group{{Name: "both", Size: 2}}
	}
	var records []perfdata.Record
	for i, name := range []string{"left", "right"} {
		id := int32(i + 1)
		records = append(records, &perfdata.Comm{PID: id, TID: id, Name: name}, &perfdata.Mmap{
			Mode: perfdata.ModeUser, PID: id, TID: id, Start: 0x401000, Size: 0x1000, Offset: 0x1000,
			Path: "/workers-nopie", Executable: true,
		})
	}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 400 {
		id := random.Int32N(2) + 1
		stack := slices.Clone(functions[:id])
		for range 1 + random.IntN(6) {
			stack = append(stack, functions[2+random.IntN(1+random.IntN(4))])
		}
		stack = append(stack, perfdata.ContextUser)
		slices.Reverse(stack)
		records = append(records, &perfdata.Sample{
			Moment: perfdata.Moment{Time: uint64(i + 1)}, Event: i % 2, Mode: perfdata.ModeUser, PID: id, TID: id,
			IP: stack[1], Period: 1 + random.Uint64N(1e7), Callchain: stack,
		})
	}

	file, err := os.Create(filepath.Join(t.TempDir(), "perf.data"))
	if err != nil {
		t.Fatal(err)
	}
	w, err := perfdata.NewWriter(file, header)
	if err != nil {
		t.Fatal(err)
	}
	for _, record := range records {
		err = errors.Join(err, w.Write(record))
	}
	if err := errors.Join(err, w.Close(), file.Close()); err != nil {
		t.Fatal(err)
	}
	return file.Name()
}

// TestCallGraphsArePerfs compares whole reports, byte for byte, but for perf's hints and trailing blanks.
func TestCallGraphsArePerfs(t *testing.T) {
	testenv.Tool(t, "perf")
	separate, grouped := writeRandomStacks(t, false), writeRandomStacks(t, true)
	for _, options := range []string{
		"",
		"-g none -n --show-total-period",
		"-g none -s dso",
		"-g none -F overhead_children,sample,overhead,sym",
		"--no-children",
		"--no-children -g",
		"--no-children -G",
		"-s sym",
		"-s sym --no-children",
		"-s comm",
		"-t ,",
		"--percent-limit 20",
		"--percent-limit 20 -g 2",
		"-c left",
		"-c left --percentage relative",
		"-g callee",
		"-g callee --max-stack 3",
		"-g graph,0,period",
		"-g count,3",
		"-g graph,0.5,1",
		"-g graph,0.5,2,callee",
		"-g fractal",
		"-g fractal,20",
		"-g fractal,20,callee,count",
		"-g fractal,20,period --no-children",
		"-g fractal,5,2",
		"-g flat",
		"-g flat,1,3,callee,count",
		"-g folded,0",
		"-g folded,1,2,period -t |",
		"-g fo,cou,callee",
		"--no-children --hierarchy -g none",
		"--no-children -g none -s srcline",
		"--no-children -g none -s sym,srcfile",
		"--no-children -g srcline,5",
		"--no-children --ignore-callees ^d.*w$",
		"--group",
		"--group -g none -n",
	} {
		t.Run(options, func(t *testing.T) {
			t.Parallel()
			path := separate
			if strings.HasPrefix(options, "--group") {
				path = grouped
			}
			args := slices.Concat([]string{"report", "--stdio", "-i", path, "--symfs", testenv.Fixture("bin")}, strings.Fields(options))
			if diff := cmp.Diff(perfText(t, "", args), strings.TrimRight(reportText(t, args...), "\n")+"\n"); diff != "" {
				t.Errorf("-perf +perfrep:\n%s", diff)
			}
		})
	}
}
