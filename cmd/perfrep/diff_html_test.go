package main

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/command"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/dev/testenv"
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
	if page, _ = diffPage(t, console.Damaged, "base.folded", "short.folded"); strings.Contains(page, "over all its places") {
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
