package main

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/perfdata"
)

// runScript runs a script of testdata/inputs, which can use the given tools.
func runScript(t *testing.T, name string, variables map[string]string, tools ...string) {
	t.Helper()
	for _, tool := range tools {
		testenv.Tool(t, tool)
	}
	testenv.NeedNative(t)
	testscript.Run(t, testscript.Params{
		Files: []string{filepath.Join("testdata", "inputs", name+".txtar")},
		Setup: func(env *testscript.Env) error {
			env.Setenv("FIX", testenv.Fixture(""))
			env.Setenv("SYMFS", "--symfs="+testenv.Fixture("bin")+",flat")
			for name, value := range variables {
				env.Setenv(name, value)
			}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "truncate": truncate, "refuses": refuses},
	})
}

// refuses is the script command "refuses TEXT ARGUMENT...": perfrep gives status 2 and one line, which has the text.
func refuses(ts *testscript.TestScript, _ bool, args []string) {
	exits(ts, false, append([]string{"2"}, args[1:]...))
	if said := ts.ReadFile("stderr"); strings.Count(said, "\n") != 1 || !strings.Contains(said, args[0]) || ts.ReadFile("stdout") != "" {
		ts.Fatalf("want only one line, with %q", args[0])
	}
}

func TestPackedInput(t *testing.T) {
	for tool, suffix := range map[string]string{"gzip": "gz", "zstd": "zst", "xz": "xz", "bzip2": "bz2"} {
		t.Run(tool, func(t *testing.T) {
			runScript(t, "packed", map[string]string{"PACK": tool, "EXT": suffix}, "bash", tool)
		})
	}
}

func TestDateOfPackedInput(t *testing.T) { runScript(t, "dates", nil, "bash", "gzip", "xz") }

func TestWrongKindsOfInput(t *testing.T) {
	runScript(t, "kinds", nil, "bash", "gzip", "xz", "tar", "zip")
}

func TestOtherOutputsOfPerf(t *testing.T) {
	testenv.NeedPerfEvents(t)
	runScript(t, "perf", map[string]string{"PERF": testenv.Tool(t, "perf")}, "bash")
}

func TestFailingOutput(t *testing.T) { runScript(t, "full", nil, "bash", "gzip") }

func TestHardwareTrace(t *testing.T) {
	both := filepath.Join(testenv.Corpus(t), "quipper-intel_pt-4.14.data")
	runScript(t, "trace", map[string]string{"BOTH": both, "TRACE": withoutSamples(t, both)})
}

// withoutSamples returns a copy of a little-endian file whose samples are turned into records that a report ignores.
func withoutSamples(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	const typeTextPoke = 20
	le := binary.LittleEndian
	for rest := data[le.Uint64(data[40:]):][:le.Uint64(data[48:])]; len(rest) > 0; {
		size := uint64(le.Uint16(rest[6:]))
		if kind := perfdata.RecordType(le.Uint32(rest)); kind == perfdata.TypeSample {
			rest[0] = typeTextPoke
		} else if kind == perfdata.TypeAuxtrace {
			size += le.Uint64(rest[8:])
		}
		rest = rest[size:]
	}
	path = filepath.Join(t.TempDir(), "trace.data")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestNoPermission(t *testing.T) {
	var asUser string
	if os.Geteuid() == 0 { // root's right to read anything is given up
		asUser = testenv.Tool(t, "setpriv") + " --bounding-set=-dac_override,-dac_read_search"
	}
	runScript(t, "permission", map[string]string{"AS_USER": asUser}, "bash")
}
