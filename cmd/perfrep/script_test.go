package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/internal/command"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/dev/synth"
	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/perfdata"
)

// scriptLines returns the words of each line. Versions of perf pad differently.
func scriptLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return lines
}

func TestScriptIsPerfs(t *testing.T) {
	testenv.NeedPerfEvents(t)
	dir := t.TempDir()
	record := func(name string, options ...string) string {
		path := filepath.Join(dir, name)
		testenv.Run(t, dir, "perf", slices.Concat([]string{"record", "-N", "--no-bpf-event", "-o", path}, options, []string{testenv.Fixture("bin/workers-nopie")})...)
		return path
	}
	plain := record("plain", "-e", "cpu-clock:u", "-F", "500", "--sample-cpu", "--switch-events", "--user-regs=sp,ip", "-k", "mono")
	faults := record("faults", "-e", "page-faults:u", "-c", "1", "-d")
	chains, err := synth.Write(t.TempDir(), synth.CallChains, 200, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ path, options string }{
		{plain, "--dsos workers-nopie"},
		{plain, "--dsos workers-nopie --ns -F +pid,-period,+misc"},
		{plain, "-F comm,tid,time --reltime"},
		{plain, "-F sw:time,ip,dso --deltatime --comms left"},
		{plain, "-F tid,uregs"},
		{plain, "-F comm,tid,cpu,time --show-task-events --show-mmap-events --show-switch-events"},
		{faults, "-F tid,addr,ip"},
		{chains.Path, "-G --symfs " + chains.SymFS},
		{chains.Path, "-F comm,time,ip,sym,symoff,dso --max-stack 5 --symfs " + chains.SymFS},
	} {
		t.Run(c.options, func(t *testing.T) {
			args := slices.Concat([]string{"script", "-f", "-i", c.path, "--no-demangle"}, strings.Fields(c.options))
			want, got := scriptLines(testenv.Run(t, dir, "perf", args...)), scriptLines(reportText(t, args...))
			if c.path == chains.Path { // before 6.8, perf gives a stack's addresses as offsets
				want, got = withoutAddresses(want), withoutAddresses(got)
			}
			if diff := cmp.Diff(want, got); diff != "" || len(got) < 5 {
				t.Errorf("-perf +perfrep:\n%s", diff)
			}
		})
	}
}

func TestScriptShowsOnlyTheRecordsOfAChosenCPU(t *testing.T) {
	var data bytes.Buffer
	w, err := perfdata.NewWriter(&data, &perfdata.Header{Pipe: true, Events: []*perfdata.Event{{
		Name: "cpu-clock", Type: 1, IDs: []uint64{1}, Flags: perfdata.FlagSampleIDAll | perfdata.FlagContextSwitch,
		SampleFields: perfdata.SampleIP | perfdata.SampleTID | perfdata.SampleTime | perfdata.SampleCPU,
	}}})
	if err != nil {
		t.Fatal(err)
	}
	for cpu := range int32(2) {
		err = errors.Join(err, w.Write(&perfdata.Switch{Moment: perfdata.Moment{Time: 1e9}, PID: 1, TID: 1, CPU: cpu}))
	}
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	got := reportText(t, "script", "-i", testenv.WriteFile(t, t.TempDir(), "perf.data", data.Bytes()), "--cpu", "1", "-F", "cpu", "--show-switch-events")
	if diff := cmp.Diff([]string{"[001] PERF_RECORD_SWITCH IN"}, scriptLines(got)); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func withoutAddresses(lines []string) []string {
	address := regexp.MustCompile(`^[0-9a-f]+ `)
	for i, line := range lines {
		lines[i] = address.ReplaceAllString(line, "")
	}
	return lines
}

func TestScriptRefusals(t *testing.T) {
	for options, want := range map[string]string{
		"-F +brstack":           "record with perf record -b",
		"-F +tod":               "record with -k mono",
		"-F comm,+pid":          "comm needs a + or a -",
		"-F symof":              "did you mean symoff?",
		"-F insn":               "not supported",
		"--comms nobody":        `no command in the recording matches "nobody"`,
		"--dsos nothing.so":     `no DSO in the recording matches "nothing.so"`,
		"--time 1,2":            "the whole recording is --time",
		"--format json -F comm": "none of the options for the text",
		"-s top.py":             "--format json",
	} {
		if said := failure(t, append([]string{"script", "-i", testenv.Fixture("c.data")}, strings.Fields(options)...)...); !strings.Contains(said, want) {
			t.Errorf("%s: got %q, want %q", options, said, want)
		}
	}
	for _, first := range []string{"report", "--stdio"} {
		if said := failure(t, first, "script", "-i", testenv.Fixture("c.data")); !strings.Contains(said, `no sampled symbol matches "*script*"`) {
			t.Errorf("%s script: %s", first, said)
		}
	}
}

// A closedPipe counts the writes that it refuses.
type closedPipe struct{ writes int }

func (p *closedPipe) Write([]byte) (int, error) {
	p.writes++
	return 0, syscall.EPIPE
}

func TestScriptEndsQuietlyOnAClosedPipe(t *testing.T) {
	in, err := synth.Write(t.TempDir(), synth.Samples, 50_000, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, format := range []string{"text", "json"} {
		var pipe closedPipe
		var stderr strings.Builder
		got := command.Run(&console.Console{Stdout: &pipe, Stderr: &stderr}, []string{"script", "-i", in.Path, "--symfs", in.SymFS, "--format", format})
		if got != console.Done || stderr.Len() > 0 || pipe.writes != 1 {
			t.Errorf("%s: status %d after %d writes, and on stderr: %s", format, got, pipe.writes, &stderr)
		}
	}
}

// The fixture is what version 1 wrote. Each of its members must keep its value.
func TestScriptJSONKeepsVersion1(t *testing.T) {
	written := json.NewDecoder(strings.NewReader(reportText(t, "script", "--format", "json", "-i", testenv.Fixture("c.data"), "--symfs", testenv.Fixture("bin")+",flat", "--symbols", "scramble")))
	for line := range strings.Lines(string(testenv.ReadFile(t, "testdata", "script-v1.json"))) {
		var want, got map[string]any
		if err := errors.Join(json.Unmarshal([]byte(line), &want), written.Decode(&got)); err != nil {
			t.Fatal(err)
		}
		maps.DeleteFunc(got, func(member string, _ any) bool { return want[member] == nil })
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("-stored +written:\n%s", diff)
		}
	}
}

func TestScriptShowsARecordThatPrecedesAllEvents(t *testing.T) {
	const pipe, comm = "PERFILE2\x10\x00\x00\x00\x00\x00\x00\x00", "\x03\x00\x00\x00\x00\x00\x18\x00\x01\x00\x00\x00\x01\x00\x00\x00abc\x00\x00\x00\x00\x00"
	if got, messages, _ := runWith(t, []byte(pipe+comm), "script", "-i", "-", "--show-task-events"); got != "PERF_RECORD_COMM: abc:1/1\n" {
		t.Errorf("got %q and %s", got, messages)
	}
}
