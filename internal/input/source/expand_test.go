package source

import (
	"os"
	"slices"
	"strings"
	"testing"
)

const magic = "PERFILE2"

func TestExpand(t *testing.T) {
	inFolderOf(t, map[string]string{
		"runs/a.data": magic, "runs/a.data.gz": "", "runs/a.data.old": magic, "runs/b": magic, "runs/c.data.zst": "",
		"runs/.unfinished.data": magic, "runs/notes.txt": "text",
		"threads/data": magic, "threads/data.0": "", "odd[1].data": magic, "pair/head/a.data": magic,
	})
	if err := os.Link("runs/a.data", "link"); err != nil {
		t.Fatal(err)
	}
	for patterns, want := range map[string]string{
		"runs":                      "runs/a.data runs/b runs/c.data.zst",
		"runs/*.data":               "runs/a.data",
		"runs/.*.data":              "runs/.unfinished.data",
		"odd[1].data":               "odd[1].data",
		"threads threads/data":      "threads",
		"link runs/a.data - runs/b": "link - runs/b",
		"absent absent":             "absent",
	} {
		if got, err := Expand(strings.Fields(patterns)); err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, %v; want %s", patterns, got, err, want)
		}
	}
	for pattern, want := range map[string]string{"*.zip": "no file matches", "a[": "syntax error", "pair": "say -i pair/head"} {
		if _, err := Expand([]string{pattern}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q in it", pattern, err, want)
		}
	}
}

func TestIsRecording(t *testing.T) {
	inFolderOf(t, map[string]string{
		"unnamed": magic, "packed": gzipped(t, magic), "broken.data": "", "main": "\x7fELF", "threads/data": "", "threads/data.0": "", "src/data": "",
	})
	for path, want := range map[string]bool{
		"unnamed": true, "packed": true, "broken.data": true, "threads": true, "main": false, "src": false, "absent.data": false,
	} {
		if got := IsRecording(path); got != want {
			t.Errorf("%s: got %v", path, got)
		}
	}
}

func TestMembersOfAFolder(t *testing.T) {
	inFolderOf(t, map[string]string{"r/data": "1", "r/data.0": "22", "r/data.txt": "333", "r/kcore_dir/kallsyms": "4444"})
	want := []string{"r", "r/data", "r/data.0", "r/kcore_dir/kallsyms"}
	if got := Members("r"); !slices.Equal(got, want) || SizeOnDisk("r") != 7 {
		t.Errorf("got %q of %d bytes, want %q", got, SizeOnDisk("r"), want)
	}
	if got := Members("r/data"); !slices.Contains(got, "r/data.0") {
		t.Errorf("the file data doesn't stand for its folder: %q", got)
	}
}
