package main

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/zstd"

	"github.com/perfrep/perfrep/internal/command"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/perfdata"
)

// runWith runs perfrep in this process, and checks that it leaves no temporary file.
func runWith(t *testing.T, stdin []byte, args ...string) (stdout, stderr string, result console.Status) {
	t.Helper()
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	var out, messages strings.Builder
	result = command.Run(&console.Console{Stdin: bytes.NewReader(stdin), Stdout: &out, Stderr: &messages}, args)
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("%v left %v", args, left)
	}
	return out.String(), messages.String(), result
}

func archiveOf(t *testing.T, stdin []byte, args ...string) []byte {
	t.Helper()
	out, messages, result := runWith(t, stdin, append([]string{"archive", "-o", "-"}, args...)...)
	if result != console.Done {
		t.Fatal(messages)
	}
	return []byte(out)
}

// checkArchiveGives checks the report of an archive on standard input.
func checkArchiveGives(t *testing.T, packed []byte, want string, args ...string) {
	t.Helper()
	got, messages, result := runWith(t, packed, append([]string{"-i", "-"}, args...)...)
	if diff := cmp.Diff(want, got); diff != "" || result != console.Done {
		t.Errorf("status %d, %s-recording +archive:\n%s", result, messages, diff)
	}
}

func bytesOf(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func removeAll(t *testing.T, paths ...string) {
	t.Helper()
	for _, path := range paths {
		if err := os.RemoveAll(path); err != nil {
			t.Fatal(err)
		}
	}
}

func TestArchiveVersion1AgreesWithPerf(t *testing.T) {
	want := parseRawReport(t, string(bytesOf(t, testenv.Fixture("archive-v1.report"))))
	if diff := cmp.Diff(want, perfrepTables(t, "-i", testenv.Fixture("archive-v1.zip"))); diff != "" {
		t.Errorf("-perf +perfrep:\n%s", diff)
	}
}

func TestArchivesOfEveryFormOfRecording(t *testing.T) {
	symfs := "--symfs=" + testenv.Fixture("bin") + ",flat"
	for _, name := range []string{"c", "pipe", "pipe-6.12", "zstd", "threads", "callchains", "rust-v0"} {
		data := testenv.Fixture(name + ".data")
		options := []string{"--header", "-v", "--time", "10%-90%"}
		checkArchiveGives(t, archiveOf(t, nil, data, symfs), reportText(t, append(options, "-i", data, symfs)...), options...)
	}
	stream := bytesOf(t, testenv.Fixture("pipe.data"))
	want, _, _ := runWith(t, stream, "-i", "-", "--header", symfs)
	checkArchiveGives(t, archiveOf(t, stream, "-i", "-", symfs), want, "--header")
}

// recordIn records a shell script in a new working folder, which is also the home.
func recordIn(t *testing.T, script string, options ...string) {
	t.Helper()
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv("HOME", dir)
	t.Setenv("DEBUGINFOD_URLS", "")
	t.Setenv("BIN", testenv.Fixture("bin"))
	testenv.Run(t, "", "perf", slices.Concat([]string{"record", "-o", "perf.data", "--no-bpf-event", "-e", "cpu-clock", "-F", "2000"}, options, []string{"sh", "-c", script})...)
}

const kernelWork = `head -c 9000000 /dev/urandom | cksum`

func TestArchiveOutlivesItsBinaries(t *testing.T) {
	testenv.NeedKernelPerfEvents(t)
	const twoBuilds = `mkdir kept; cp $BIN/shapes kept; cp $BIN/shapes app; ./app; sleep 0.05; cp $BIN/workers new; mv new app; ./app; `
	for name, c := range map[string]struct {
		record, search []string
		hasFirstBuild  bool
	}{
		"build IDs":    {[]string{"-N", "--buildid-mmap", "-g"}, []string{"--binary-path", "kept"}, true},
		"no build IDs": {[]string{"-N", "-B", "--no-buildid-mmap"}, nil, false},
	} {
		t.Run(name, func(t *testing.T) {
			recordIn(t, twoBuilds+kernelWork, c.record...)
			want := reportText(t, append(c.search, "--header")...)
			if !strings.Contains(want, "[k] chacha") && !strings.Contains(want, "[k] do_") || !strings.Contains(want, "[.] step") ||
				strings.Contains(want, "::") != c.hasFirstBuild {
				t.Fatalf("the recording's own report is not as intended:\n%s", want)
			}
			packed := archiveOf(t, nil, c.search...)
			removeAll(t, "app", "kept", "perf.data", ".debug")
			checkArchiveGives(t, packed, want, "--header")
		})
	}
}

func TestArchiveTakesOnlyWhatTheUserAdds(t *testing.T) {
	testenv.NeedKernelPerfEvents(t)
	recordIn(t, `cp $BIN/shapes app; ./app; mv app away`, "-N", "--buildid-mmap")
	nameless, packed := reportText(t), archiveOf(t, nil)
	testenv.Run(t, "", "mv", "away", "app")
	named := reportText(t)
	if named == nameless {
		t.Fatal("the binary makes no difference")
	}
	checkArchiveGives(t, packed, nameless)
	checkArchiveGives(t, packed, named, "--binary-path", ".")
}

func TestArchiveOfJITCode(t *testing.T) {
	testenv.NeedKernelPerfEvents(t)
	node := testenv.Tool(t, "node")
	const script = ` -e 'function spin() { let s = 0; for (let i = 0; i < 5e7; i++) s ^= i; return s }; spin()'`
	for _, option := range []string{"--perf-basic-prof", "--perf-prof"} {
		recordIn(t, `echo /tmp/perf-$$.map jit-$$.dump >made; exec `+node+" "+option+script, "-N", "-k", "mono")
		made := strings.Fields(string(bytesOf(t, "made")))
		t.Cleanup(func() { os.Remove(made[0]) })
		search := []string{"--symfs", t.TempDir(), "--binary-path", "."} // leaves out node itself, which is large
		want, packed := reportText(t, search...), archiveOf(t, nil, search...)
		if !strings.Contains(want, "spin") {
			t.Fatalf("%s gave no names:\n%s", option, want)
		}
		for _, name := range made {
			_ = os.Rename(name, name+".away") // only one of them exists
		}
		nameless, lacking := reportText(t, search...), archiveOf(t, nil, search...)
		checkArchiveGives(t, packed, want)
		for _, name := range made {
			_ = os.Rename(name+".away", name)
		}
		checkArchiveGives(t, lacking, nameless)
	}
}

func TestEachWayToNameAPerfArchiveFolder(t *testing.T) {
	testenv.NeedKernelPerfEvents(t)
	testenv.Tool(t, "bzip2")
	recordIn(t, `cp $BIN/workers app; ./app; `+kernelWork)
	want := reportText(t)
	testenv.Run(t, "", "sh", "-ec", `"$0" archive perf.data; mkdir sym; tar xf perf.data.tar.bz2 -C sym; cp perf.data sym`, testenv.Tool(t, "perf"))
	removeAll(t, "app", ".debug")
	for _, args := range [][]string{{"-i", "sym"}, {"--symfs", "sym"}, {"--binary-path", "sym"}} {
		if diff := cmp.Diff(want, reportText(t, args...)); diff != "" {
			t.Errorf("%v:\n%s", args, diff)
		}
		if list := reportText(t, append([]string{"buildid-list"}, args...)...); !strings.Contains(list, "sym/[kernel.kallsyms]/") {
			t.Errorf("%v: the kernel's symbols are from elsewhere:\n%s", args, list)
		}
	}
}

func TestBuildIDListAgreesWithPerf(t *testing.T) {
	testenv.NeedKernelPerfEvents(t)
	recordIn(t, `$BIN/workers; cp $BIN/shapes app; ./app; `+kernelWork, "-N")
	removeAll(t, "app")
	list := reportText(t, "buildid-list")
	pairs := func(text string) (all []string) {
		for line := range strings.Lines(text) {
			all = append(all, strings.Join(strings.Fields(line)[:2], " "))
		}
		return slices.Sorted(slices.Values(all))
	}
	if diff := cmp.Diff(pairs(testenv.Run(t, "", "perf", "buildid-list", "--with-hits", "-i", "perf.data")), pairs(list)); diff != "" {
		t.Errorf("-perf +perfrep:\n%s", diff)
	}
	if !strings.Contains(list, testenv.Fixture("bin/workers")+"\n") || !strings.Contains(list, "missing: ") {
		t.Errorf("the places are missing:\n%s", list)
	}
}

// rewritten returns the version 1 fixture with a replacement made in its manifest.
func rewritten(t *testing.T, from, to string) []byte {
	t.Helper()
	in, err := zip.OpenReader(testenv.Fixture("archive-v1.zip"))
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	in.RegisterDecompressor(zstd.ZipMethodWinZip, zstd.ZipDecompressor())
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, member := range in.File {
		r, _ := member.Open()
		content, _ := io.ReadAll(r)
		if strings.HasSuffix(member.Name, ".json") {
			content = bytes.ReplaceAll(content, []byte(from), []byte(to))
		}
		stored, _ := w.CreateHeader(&zip.FileHeader{Name: member.Name})
		_, _ = stored.Write(content) // into memory
	}
	w.Close()
	return out.Bytes()
}

func TestDamagedArchives(t *testing.T) {
	sound := rewritten(t, "", "")
	flipped := bytes.ReplaceAll(sound, []byte("\x7fELF"), []byte("\x7fELG"))
	for want, packed := range map[string][]byte{
		"damaged archive: it is cut short": sound[:len(sound)/2],
		"checksum error":                   flipped,
		"has format 2":                     rewritten(t, `"version": 1`, `"version": 2, "files": 0`),
		"no version":                       rewritten(t, `"version"`, `"edition"`),
		"is missing":                       rewritten(t, `"files/`, `"../files/`),
		"not from perfrep archive":         bytes.ReplaceAll(sound, []byte("archive.json"), []byte("archive.html")),
	} {
		if out, messages, result := runWith(t, packed, "-i", "-"); result != console.NoResult || out != "" || !strings.Contains(messages, want) {
			t.Errorf("want %q, got status %d and %s", want, result, messages)
		}
	}
	// A report that needs no binary doesn't inflate one.
	want, _, _ := runWith(t, sound, "-i", "-", "--sort", "dso")
	checkArchiveGives(t, flipped, want, "--sort", "dso")
}

func TestArchiveKeepsItsInput(t *testing.T) {
	data := filepath.Join(t.TempDir(), "perf.data")
	testenv.Run(t, "", "cp", testenv.Fixture("c.data"), data)
	if _, messages, result := runWith(t, nil, "archive", "-i", data, "-o", data); result != console.NoResult || !strings.Contains(messages, "is an input") {
		t.Errorf("status %d: %s", result, messages)
	}
}

// checkAwayFromHome checks that commands give for archives what they gave for the recordings, once dir is gone.
func checkAwayFromHome(t *testing.T, dir string, recordings, search []string, commands map[string]string) {
	t.Helper()
	var home, away []string
	for _, recording := range recordings {
		packed := testenv.WriteFile(t, t.TempDir(), "a.zip", archiveOf(t, nil, append([]string{"--sources", recording}, search...)...))
		home, away = append(home, "-i", recording), append(away, "-i", packed)
	}
	wants := map[string]string{}
	for command, part := range commands {
		if wants[command] = reportText(t, slices.Concat(strings.Fields(command), home, search)...); !strings.Contains(wants[command], part) {
			t.Fatalf("%s gives no %q at home:\n%s", command, part, wants[command])
		}
	}
	removeAll(t, dir)
	for command, want := range wants {
		got, messages, _ := runWith(t, nil, append(strings.Fields(command), away...)...)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s-recordings +archives:\n%s", command, messages, diff)
		}
	}
}

func TestArchivesNameVariables(t *testing.T) {
	testenv.NeedPerfEvents(t)
	for copies := 1; copies <= 2; copies++ {
		dir := testenv.Tree{
			"data.c":  []byte("char filled[1 << 19] = {1}, zeroed[1 << 19]; void unused(void) {}"),
			"touch.c": []byte("extern char filled[], zeroed[]; int main(void) { filled[0x40008] = zeroed[0x40010] = 1; }"),
		}.Write(t)
		testenv.Run(t, dir, "sh", "-ec", "gcc -nostdlib -shared -fPIC -o data.so data.c; gcc -fPIC -o touch touch.c ./data.so") // no sample is in data.so
		var recordings []string
		for range copies {
			recordings = append(recordings, filepath.Join(t.TempDir(), "perf.data"))
			testenv.Run(t, dir, "perf", "record", "-q", "-N", "--no-bpf-event", "--buildid-mmap", "-e", "page-faults:u", "-c", "1", "-d", "-o", recordings[len(recordings)-1], "./touch")
		}
		onlyOurs := []string{"--symfs", dir + ",flat"} // libc's debug file is slow to pack
		checkAwayFromHome(t, dir, recordings, onlyOurs, map[string]string{"-s symbol_daddr": "zeroed+0x40010", "-s dcacheline": "filled+0x400"})
	}
}

func TestArchivesNameAddressesInTracepoints(t *testing.T) {
	const text = 0xffffffff81000000
	dir := t.TempDir()
	list := testenv.WriteFile(t, dir, "kallsyms", fmt.Appendf(nil, "%x T _text\n%x t expire\n%x t last\n", uint64(text), uint64(text+0x100), uint64(text+0x200)))
	h := tracepointHeader("\tfield:void * function;\toffset:2;\tsize:8;\tsigned:0;\n\n" + `print fmt: "function=%ps", REC->function`)
	kernel := &perfdata.Mmap{Mode: perfdata.ModeKernel, PID: -1, Start: text, Size: 1 << 20, Offset: text, Path: "[kernel.kallsyms]_text", Executable: true}
	recording := saveRecords(t, h, []perfdata.Record{kernel}, perfdata.Sample{ID: 1, Raw: append(binary.LittleEndian.AppendUint64([]byte{7, 0}, text+0x100), 0, 0)})
	checkAwayFromHome(t, dir, []string{recording}, []string{"--kallsyms", list}, map[string]string{"-s trace": "function=expire", "script": "function=expire"})
}

func TestArchivesHaveTheCodeOfBlocks(t *testing.T) {
	for copies := 1; copies <= 2; copies++ {
		dir, starts := compileSum(t)
		recordings := []string{saveBlock(t, starts), saveBlock(t, starts)}
		checkAwayFromHome(t, dir, recordings[:copies], []string{"--symfs", dir + ",flat"}, map[string]string{"-F ipc_lbr,sym": fmt.Sprintf("%.2f", float64(len(starts))/4)})
	}
}

func TestMergedArchivesHaveTheirOwnCode(t *testing.T) {
	all := t.TempDir()
	var recordings []string
	for _, level := range []string{"-O1", "-O2"} {
		dir := testenv.Tree{"walk.c": []byte(walkSource)}.Write(t)
		testenv.Run(t, "", "mv", dir, filepath.Join(all, level))
		dir = filepath.Join(all, level)
		testenv.Run(t, dir, "gcc", level, "-g", "-o", "app", "walk.c")
		recordings = append(recordings, recordingAt(t, dir, "walk", 0, 0, 0))
	}
	checkAwayFromHome(t, all, recordings, nil, map[string]string{"annotate": "long walk(", "--format llvm": "walk:"})
}

func TestArchiveHasTheCodeOfTwoBuildsAtOnePath(t *testing.T) {
	testenv.NeedPerfEvents(t)
	recordIn(t, `cp $BIN/shapes app; ./app; sleep 0.05; cp $BIN/workers new; mv new app; ./app`, "-N", "-B", "--no-buildid-mmap", "--all-user")
	args := []string{"annotate", "--no-source", "step"}
	want, packed := reportText(t, args...), archiveOf(t, nil)
	removeAll(t, "app")
	if got, messages, _ := runWith(t, packed, append(args, "-i", "-")...); got != want {
		t.Errorf("%s-recording +archive:\n%s", messages, cmp.Diff(want, got))
	}
}

func TestAdviceFitsAnArchive(t *testing.T) {
	dir := compileIn(t, "walk.c", walkSource, "gcc", "-O2", "-g")
	recording := recordingAt(t, dir, "walk", 0)
	removeAll(t, filepath.Join(dir, "walk.c"))
	if _, messages, _ := runWith(t, nil, "archive", "--sources", "-o", "-", recording); !strings.Contains(messages, "1 source is missing") {
		t.Errorf("archive says: %s", messages)
	}
	removeAll(t, dir)
	if _, messages, _ := runWith(t, archiveOf(t, nil, recording), "-i", "-"); !strings.Contains(messages, "the archive lacks it") || strings.Contains(messages, "perfrep archive") {
		t.Errorf("the report says: %s", messages)
	}
}
