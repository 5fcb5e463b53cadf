package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/command"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// stages has five functions of like cost. Under --cfg slow, one does five times the work.
const stages = `
use std::hint::black_box;
macro_rules! stage {
    ($name:ident, $factor:expr, $rounds:expr) => {
        #[inline(never)]
        fn $name(mut x: u64) -> u64 {
            for _ in 0..black_box($rounds) {
                x = (x ^ (x >> 29)).wrapping_mul($factor);
            }
            x
        }
    };
}
stage!(read, 0x9e3779b97f4a7c15, 10000);
stage!(parse, 0xbf58476d1ce4e5b9, if cfg!(slow) { 50000 } else { 10000 });
stage!(check, 0x94d049bb133111eb, 10000);
stage!(plan, 0xd6e8feb86659fd93, 10000);
stage!(emit, 0xff51afd7ed558ccd, 10000);
fn main() {
    black_box((0..1500).fold(1, |x, _| emit(plan(check(parse(read(x)))))));
}
`

func TestDiffOfRustBuilds(t *testing.T) {
	testenv.NeedPerfEvents(t)
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv("PERF_BUILDID_DIR", filepath.Join(dir, "no-cache"))
	if err := os.WriteFile("stages.rs", []byte(stages), 0o644); err != nil {
		t.Fatal(err)
	}
	build := func(side string, flags ...string) {
		testenv.Run(t, dir, "rustc", append(flags, "-O", "--out-dir", "bin/"+side, "stages.rs")...)
		if err := os.MkdirAll(side, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	build("base", "-Cmetadata=a", "-Cextra-filename=-0123456789abcdef")
	build("rebuilt", "-Cmetadata=b", "-Cextra-filename=-fedcba9876543210")
	build("slower", "-Cmetadata=a", "-Cextra-filename=-0123456789abcdef", "--cfg=slow")
	if err := os.Mkdir("same", 0o755); err != nil {
		t.Fatal(err)
	}
	for i := range 4 {
		for side, bin := range map[string]string{"base": "base", "same": "base", "rebuilt": "rebuilt", "slower": "slower"} {
			programs, _ := filepath.Glob(filepath.Join(dir, "bin", bin, "stages-*"))
			// With no build IDs to collect, perf ends sooner.
			testenv.Run(t, dir, "perf", "record", "-N", "--no-bpf-event", "--buildid-mmap", "-e", "cpu-clock:u", "-F", "8000",
				"-o", fmt.Sprintf("%s/%d.data", side, i), programs[0])
		}
	}
	expect := func(head string, want console.Status, wantRows string) {
		t.Helper()
		// A test can't afford the default's one false alarm in fifty.
		got, rows, text := diffRows(t, "--min-increase", "60", "--min-impact", "5", "base", head)
		if got != want || rows != wantRows {
			t.Errorf("base against %s: status %d and rows %q, want %d and %q:\n%s", head, got, rows, want, wantRows, text)
		}
	}
	expect("same", console.Done, "")
	expect("rebuilt", console.Done, "")
	expect("slower", console.Regressed, "stages::parse")

	build("base", "-Cmetadata=c", "-Cextra-filename=-0123456789abcdef") // the base's names are now lost
	expect("rebuilt", console.Damaged, "")
}

// diffRows returns the status of perfrep diff, the symbols that regressed, and all its output.
func diffRows(t *testing.T, args ...string) (result console.Status, regressed, text string) {
	t.Helper()
	var stdout, stderr strings.Builder
	result = command.Run(&console.Console{Stdout: &stdout, Stderr: &stderr}, append([]string{"diff", "--format", "json"}, args...))
	var parsed struct {
		Events []struct {
			Rows []struct {
				Key     map[string]string
				Outcome string
			}
		}
	}
	if err := json.Unmarshal([]byte(stdout.String()), &parsed); err != nil {
		t.Fatalf("%v: %s", err, &stderr)
	}
	var symbols []string
	for _, row := range parsed.Events[0].Rows {
		if row.Outcome == "regressed" {
			symbols = append(symbols, row.Key["symbol"])
		}
	}
	return result, strings.Join(symbols, " "), stdout.String() + stderr.String()
}

func TestRegressionSurvivesClosedPipe(t *testing.T) {
	testenv.NeedNative(t)
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	reader.Close()
	defer writer.Close()
	cmd := exec.Command(program, "diff", "--budget", "f=10", "-")
	cmd.Stdin, cmd.Stdout = strings.NewReader("main;f 500\nmain;g 500\n"), writer
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != int(console.Regressed) {
		t.Errorf("got %v, want exit status 1", err)
	}
}

func TestARunEqualsItselfInEverySavedForm(t *testing.T) {
	symfs := "--symfs=" + testenv.Fixture("bin") + ",flat"
	inputs := map[string][]string{
		"named":   {symfs, testenv.Fixture("callchains.data")},
		"unnamed": {"--symfs=" + t.TempDir(), testenv.Fixture("callchains.data")},
	}
	if corpus := os.Getenv("PERFREP_CORPUS"); corpus != "" {
		inputs["kernel"] = []string{symfs, filepath.Join(corpus, "quipper-callgraph-3.8.data")}
	}
	t.Chdir(t.TempDir())
	for name, input := range inputs {
		for form, options := range map[string]string{
			"run.json": "", "by-file.json": "--unresolved dso", "physical.json": "--no-inline", "nested.json": "-H -g none",
			"run.txt": "-n --show-total-period -g none", "graphs.txt": "-n --show-total-period", "run.folded": "", "run.pprof": "--format pprof",
		} {
			var stderr strings.Builder
			save := slices.Concat([]string{input[0], "-i", input[1], "-o", form}, strings.Fields(options))
			if command.Run(&console.Console{Stdout: &stderr, Stderr: &stderr}, save) != console.Done {
				t.Fatal(&stderr)
			}
			if name == "kernel" && (form == "run.folded" || form == "run.pprof") {
				continue // its periods vary, so these forms have no counts
			}
			for _, mode := range []string{"--no-children", "--children"} {
				for _, sides := range [][]string{{input[1], form}, {form, input[1]}} {
					got, _, text := diffRows(t, slices.Concat([]string{input[0], mode}, sides)...)
					if got != console.Done || strings.Contains(text, `"outcome": "improved"`) {
						t.Errorf("%s, %s %s: status %d:\n%s", name, mode, sides, got, text)
					}
				}
			}
		}
	}
}
