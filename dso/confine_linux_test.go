package dso

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

func TestStatedPathsStayInside(t *testing.T) {
	dir := testenv.Tree{
		"secret": nil, "build/app": nil, "build/app.dwo": nil, "root/usr/bin/app": nil, "root/usr/.dwz/common": nil, "cache/id/elf": nil,
		"jit-1.dump": []byte("outside"),
	}.Write(t)
	fd, err := NewFinder(Search{SymFS: dir + "/root", CacheDir: dir + "/cache"})
	if err = errors.Join(err, os.Symlink(dir+"/build/app", dir+"/root/linked")); err != nil {
		t.Fatal(err)
	}
	defer fd.Close()
	for _, c := range []struct {
		binary, name string
		found        bool
	}{
		{"root/usr/bin/app", "../.dwz/common", true}, {"root/linked", "app.dwo", true}, {"build/app", "../secret", true},
		{"root/usr/bin/app", "../../../secret", false}, {"root/usr/bin/app", dir + "/secret", false},
		{"root/linked", "../secret", false}, {"cache/id/elf", "../../secret", false},
	} {
		path := filepath.Join(dir, c.binary)
		places := linkSearch{fileSearch: fd.newSearch(new(File), buildID{}), binary: Image{Path: path}, debug: Image{Path: path}}.relativeToBinary(c.name)
		if slices.ContainsFunc(places, func(name string) bool { _, err := os.Stat(name); return err == nil }) != c.found {
			t.Errorf("%s from %s leads to %q", c.name, c.binary, places)
		}
	}
	dump := &File{Kind: JIT, Path: dir + "/jit-1.dump", PID: 1}
	if places := fd.jitPlaces(fd.recording.Load(), dump); !slices.Equal(places, []jitPlace{{dir + "/root" + dump.Path, true}}) {
		t.Errorf("a dump is looked for in %v", places)
	}
}
