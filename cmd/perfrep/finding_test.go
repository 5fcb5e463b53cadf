//go:build linux

package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// A workshop is a folder, and a home, with two builds that differ in little but
// the name of their hot function: "first" has spin_first, "second" spin_second.
type workshop struct {
	*testing.T
	dir string
}

func newWorkshop(t *testing.T) workshop {
	testenv.NeedPerfEvents(t)
	w := workshop{t, t.TempDir()}
	const source = `#include <unistd.h>
		static void SPIN(void) { for (volatile int i = 0; i < 20000000; i++); }
		int main(int argc, char **argv) { SPIN(); char c; return argc > 1 && write(1, "\n", 1) + read(0, &c, 1) < 0; }`
	if err := os.WriteFile(filepath.Join(w.dir, "in.c"), []byte(source), 0o644); err != nil {
		t.Fatal(err)
	}
	testenv.Tool(t, "gcc")
	w.sh(`for v in first second; do gcc -g -Wl,--build-id -DSPIN=spin_$v -o $v in.c; done; touch -d 2001-01-01 second; cp first app`)
	return w
}

// command returns a shell in which "record" is a quick perf record.
func (w workshop) command(script string) *exec.Cmd {
	cmd := exec.Command("sh", "-ec", `record() { "$PERF" record -q --no-bpf-event -e cpu-clock:u --no-buildid-mmap -o perf.data "$@"; }; `+script)
	cmd.Dir = w.dir
	cmd.Env = append(os.Environ(), "HOME="+w.dir, "DEBUGINFOD_URLS=", "PERF_BUILDID_DIR=", "PERF="+testenv.Tool(w, "perf"))
	return cmd
}

func (w workshop) sh(script string) string {
	w.Helper()
	out, err := w.command(script).CombinedOutput()
	if err != nil {
		w.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

// expect checks which hot functions the output of a script names.
func (w workshop) expect(script string, want ...string) {
	w.Helper()
	out := w.sh(script)
	var got []string
	for _, name := range []string{"first", "second"} {
		if strings.Contains(out, "spin_"+name) {
			got = append(got, name)
		}
	}
	if fmt.Sprint(got) != fmt.Sprint(want) || !strings.Contains(out, " app ") {
		w.Errorf("%s: names %v, want %v:\n%s", script, got, want, out)
	}
}

func (w workshop) needNamespace(probe string) {
	testenv.Tool(w, "unshare")
	if out, err := w.command(probe).CombinedOutput(); err != nil {
		w.Skipf("can't set up a namespace: %s", out)
	}
}

func TestRebuiltBinaryLendsNoNames(t *testing.T) {
	const file, pipe = "record -B ./app", "record -B -o - ./app >perf.data"
	for name, c := range map[string]struct{ record, rebuild, report string }{
		"with IDs":                   {"record -N ./app", "cp second app", "perfrep"},
		"compiled again":             {file, "gcc -DSPIN=spin_second -o app in.c", "perfrep"},
		"old time":                   {file, "cp -p second app", "perfrep"},
		"renamed, recording touched": {file, "mv second app; touch perf.data", "perfrep"},
		"old time, recording copied": {file, "cp -p second app; cp perf.data copy; mv copy perf.data", "perfrep"},
		"overwritten in the cache":   {`"$PERF" buildid-cache -a app; ` + file, "cp -p second app", "perfrep"},
		"redirected":                 {file, "cp -p second app", "perfrep -i - <perf.data"},
		"piped":                      {pipe, "cp -p second app", "cat perf.data | perfrep -i -"},
		"own clock":                  {"record -B -k monotonic_raw ./app", "cp second app; touch perf.data", "perfrep"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorkshop(t)
			w.expect(c.record+"; "+c.report, "first")
			w.expect("sleep 0.02; " + c.rebuild + "; " + c.report)
			w.expect("mkdir -p kept/deep; cp first kept/deep/app; "+c.report+" --binary-path kept", "first")
		})
	}
}

func TestLinkedBinaryKeepsItsNames(t *testing.T) {
	t.Parallel()
	const script = `record -B ./app; sleep 0.02; "$PERF" buildid-cache -a app; perfrep`
	w := newWorkshop(t)
	w.expect(script, "first")
	w.expect("ln app other; perfrep", "first")

	t.Run("on overlayfs", func(t *testing.T) {
		w := workshop{t, w.dir}
		const mount = "mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=scratch none merged"
		w.sh("mkdir lower upper scratch merged; cp first lower/app")
		w.needNamespace("unshare -m " + mount)
		inside := `unshare -m sh -ec '` + mount + `; cd merged; export HOME=$PWD; %s'`
		w.expect(fmt.Sprintf(inside, `"$PERF" record -q --no-bpf-event -e cpu-clock:u --no-buildid-mmap -o perf.data -B ./app; perfrep`), "first")
		w.expect(fmt.Sprintf(inside, `"$PERF" buildid-cache -a app; perfrep`), "first")
		w.expect(fmt.Sprintf(inside, `rm app; cp -p ../second app; perfrep`))
	})
}

func TestBinaryReplacedDuringRecording(t *testing.T) {
	for _, flag := range []string{"-B", "-N"} {
		t.Run(flag, func(t *testing.T) {
			t.Parallel()
			w := newWorkshop(t)
			w.sh("ln -s app early; ln -s app later; record " + flag + " sh -c './early; mv second app; sleep 0.02; ./later'")
			w.expect("perfrep --comms early --sort dso,sym")
			w.expect("perfrep --comms later --sort dso,sym", "second")
		})
	}
}

func TestProcessInAnotherMountNamespace(t *testing.T) {
	for _, flag := range []string{"-B", "-N"} {
		t.Run(flag, func(t *testing.T) {
			t.Parallel()
			w := newWorkshop(t)
			w.needNamespace("unshare -m mount --bind second app")
			// The program outlives the recording, until its input is closed.
			cmd := w.command(`mkfifo spun; exec 3<&0; record ` + flag +
				` sh -c 'unshare -m sh -c "mount --bind second app; exec ./app wait" <&3 >spun 2>&1 & read _ <spun'; echo`)
			input, _ := cmd.StdinPipe()
			output, _ := cmd.StdoutPipe()
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			defer func() { _, _ = input.Close(), cmd.Wait() }()
			if _, err := bufio.NewReader(output).ReadString('\n'); err != nil {
				t.Fatal(err)
			}
			w.expect("perfrep", "second")

			w.expect("record " + flag + ` unshare -m sh -c 'mount --bind second app; exec ./app'; perfrep`)
		})
	}
}

func TestFolderFromPerfArchive(t *testing.T) {
	t.Parallel()
	w := newWorkshop(t)
	w.expect(`record ./app; "$PERF" archive; mkdir unpacked; tar -C unpacked -xf perf.data.tar.bz2; rm -r .debug app; perfrep`)
	w.expect("perfrep --binary-path unpacked", "first")
}

func TestRealDebuginfod(t *testing.T) {
	t.Parallel()
	w := newWorkshop(t)
	testenv.Tool(t, "debuginfod")
	testenv.Tool(t, "ip")
	w.needNamespace("unshare -n ip link set lo up")
	w.sh("mkdir served; objcopy --only-keep-debug app served/debug; strip app; cp app served/program; record -N ./app")
	w.expect("perfrep")

	// The server listens on every address, so it gets a network with loopback alone.
	w.sh(`unshare -n sh -ec '
		ip link set lo up
		debuginfod -d index.db -p 8002 -F served >log 2>&1 &
		trap "kill -9 $!" EXIT
		export DEBUGINFOD_URLS=http://127.0.0.1:8002 DEBUGINFOD_CACHE_PATH=$PWD/theirs
		for try in $(seq 600); do
			debuginfod-find debuginfo ./first && debuginfod-find executable ./first && break
			rm -rf theirs; sleep 0.05
		done
		DEBUGINFOD_CACHE_PATH=$PWD/ours
		perfrep >stripped.txt; rm app; perfrep >absent.txt'`)
	w.expect("cat stripped.txt", "first")
	w.expect("cat absent.txt", "first")
	// Our cache is laid out as that of elfutils' client.
	w.sh("cd theirs; for f in */debuginfo */executable; do cmp $f ../ours/$f; done")
}
