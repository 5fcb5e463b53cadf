package safefile

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyCommitReplaces(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "out")
	for _, step := range []struct {
		text   string
		commit bool
		want   string
	}{{"first", true, "first"}, {"second", false, "first"}, {"third", true, "third"}} {
		f, err := Create(path)
		if err != nil {
			t.Fatal(err)
		}
		if _, err = f.Write([]byte(step.text)); err == nil && step.commit {
			err = f.Commit()
		}
		f.Discard()
		got, _ := os.ReadFile(path)
		if left, _ := os.ReadDir(dir); err != nil || string(got) != step.want || len(left) != 1 {
			t.Errorf("after %s: got %q, files %v, error %v", step.text, got, left, err)
		}
	}
}

func TestInputsAreRefusedUnderAnyName(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.Mkdir("folder", 0o700), os.WriteFile("folder/data", nil, 0o600),
		os.WriteFile("in", nil, 0o600), os.Symlink("in", "soft"), os.Link("in", "hard")); err != nil {
		t.Fatal(err)
	}
	file, _ := os.Stat("in")
	folder, _ := os.Stat("folder")
	for _, path := range []string{"in", "folder/../in", "soft", "hard", "folder/data"} {
		if _, err := Create(path, file, folder); !errors.Is(err, ErrIsInput) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}
