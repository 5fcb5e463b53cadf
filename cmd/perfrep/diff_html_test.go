package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/command"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/perfdata"
)

// diffPage returns the page of perfrep diff, and for each of its pictures the boxes' hovers.
func diffPage(t *testing.T, want console.Status, args ...string) (page string, pictures [][]string) {
	t.Helper()
	var stderr strings.Builder
	if got := command.Run(&console.Console{Stdout: &stderr, Stderr: &stderr}, append([]string{"diff", "-o", "diff.html"}, args...)); got != want {
		t.Fatalf("status %d, want %d: %s", got, want, &stderr)
	}
	html, err := os.ReadFile("diff.html")
	if err != nil {
		t.Fatal(err)
	}
	for _, svg := range regexp.MustCompile(`(?s)<svg.*?</svg>`).FindAllString(string(html), -1) {
		var boxes []string
		for _, hover := range flameHovers(t, svg) {
			boxes = append(boxes, strings.Join(hover, "|"))
		}
		pictures = append(pictures, boxes)
	}
	return string(html), pictures
}

func TestDiffPageColoursOnlyFindings(t *testing.T) {
	t.Chdir(t.TempDir())
	const same = "main;a 5000\nmain;b 5000\nmain;c 5000\nmain;x;parse;<script>d 5000\n"
	for name, stacks := range map[string]string{
		"base.folded":  same + "main;parse 2000\nmain;emit 6000\nmain;noise 3000\nmain;gone 1000\n",
		"head.folded":  same + "main;parse 9000\nmain;emit 2000\nmain;noise 3050\n",
		"short.folded": "main;parse 50\nmain;a 1\n",
	} {
		if err := os.WriteFile(name, []byte(stacks), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	page, pictures := diffPage(t, console.Regressed, "base.folded", "head.folded")
	if len(pictures) != 2 || !strings.Contains(page, "<h1>Regression") {
		t.Fatalf("want a verdict and two pictures:\n%s", page)
	}
	for start, picture := range map[string]int{
		"parse|before 2000, after 9000|regressed": 0, "emit|before 6000, after 2000|improved": 0, "gone|before 1000, after -": 1,
	} {
		if !slices.ContainsFunc(pictures[picture], func(box string) bool { return strings.HasPrefix(box, start) }) {
			t.Errorf("no %q in %q", start, pictures[picture])
		}
	}
	for _, neutral := range []string{"noise|before 3000, after 3050", "parse|before 5000, after 5000"} {
		if !slices.Contains(pictures[0], neutral) {
			t.Errorf("no %q in %q", neutral, pictures[0])
		}
	}
	if page, _ = diffPage(t, console.Regressed, "--all", "base.folded", "head.folded"); strings.Contains(page, "<script") {
		t.Error("a name became markup")
	}
	if page, _ = diffPage(t, console.Damaged, "base.folded", "short.folded"); regexp.MustCompile(`over all its places|class="(regressed|improved)"|<td>(total )?(regressed|improved)`).MatchString(page) {
		t.Error("there are findings without a verdict")
	}
	if _, pictures = diffPage(t, console.Regressed, "--budget", "parse=1", "head.folded"); len(pictures) > 0 {
		t.Error("there is a picture without a base")
	}
}

func TestDiffPageOfRecordings(t *testing.T) {
	chains, flat := testenv.Fixture("callchains.data"), testenv.Fixture("c.data")
	symfs := "--symfs=" + testenv.Fixture("bin") + ",flat"
	t.Chdir(t.TempDir())
	for _, c := range []struct{ path, root, box string }{
		{chains, "all|before 886 ms, after 886 ms", "main|workers|"},
		{flat, "all|before 658 ms, after 658 ms", "workers-lld|before"},
	} {
		_, pictures := diffPage(t, console.Done, symfs, c.path, c.path)
		if boxes := pictures[0]; boxes[0] != c.root || !slices.ContainsFunc(boxes, func(box string) bool { return strings.HasPrefix(box, c.box) }) {
			t.Errorf("want %q and %q in %q", c.root, c.box, boxes)
		}
	}
}

// samplesByLine builds a library, and returns samples of its lines, at the addresses that objdump gives them.
func samplesByLine(t *testing.T, dir, name, source string, base perfdata.Address, counts map[int]int) (samples []perfdata.Sample) {
	t.Helper()
	folder := testenv.Tree{"work.c": []byte(source)}.Write(t)
	testenv.Run(t, folder, "gcc", "-g", "-shared", "-o", filepath.Join(dir, name), "work.c")
	code := testenv.Run(t, dir, "objdump", "-l", "--disassemble=work", name)
	for line, count := range counts {
		address, _ := strconv.ParseUint(submatches(regexp.MustCompile(fmt.Sprintf(`work\.c:%d\n +(\w+):`, line)), code)[0], 16, 64)
		samples = append(samples, slices.Repeat([]perfdata.Sample{{IP: base + perfdata.Address(address)}}, count)...)
	}
	return samples
}

func TestPagesLeadToLines(t *testing.T) {
	const source = "int work(int n) {\nn *= n;\nn ^= 77;\nreturn n / (n + 1); /* <b>secret */\n}\n"
	dir := t.TempDir()
	header := func() *perfdata.Header {
		return &perfdata.Header{Events: []*perfdata.Event{eventWith("cycles", 1, 0, 0)}}
	}
	base := saveSamples(t, header(), samplesByLine(t, dir, "app", source, 0x10000, map[int]int{2: 500, 4: 500})...)
	head := saveSamples(t, header(), samplesByLine(t, dir, "lib.so", "\n\n"+source, 0x20000, map[int]int{4: 500, 6: 5000})...)
	t.Chdir(dir)
	for _, sources := range []string{"--no-sources", "--sources"} {
		page, _ := diffPage(t, console.Regressed, "--sort", "sym", "--symfs", dir+",flat", sources, base, head)
		text := strings.Join(strings.Fields(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(page, " ")), " ")
		for _, want := range []string{"regressed lines", " 500 500 - work.c:4, was 2", "grew 500 5000 4500 work.c:6, was 4"} {
			if !strings.Contains(text, want) {
				t.Errorf("the page lacks %q:\n%s", want, text)
			}
		}
		report := unpacked(t, "html", reportText(t, "-i", head, "--symfs", dir+",flat", sources, "--format", "html"))
		if wanted := sources == "--sources"; strings.Contains(page, "&lt;b&gt;secret") != wanted || strings.Contains(report, "secret") != wanted {
			t.Errorf("%s isn't heeded", sources)
		}
	}
}
