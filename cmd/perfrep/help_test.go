package main

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

func TestHelpFits(t *testing.T) {
	for _, c := range describeProgram().Commands {
		short, all := reportText(t, c.Name, "--help"), reportText(t, "help", c.Name)
		if lines := strings.Count(short, "\n"); lines > 50 {
			t.Errorf("%s --help has %d lines", c.Name, lines)
		}
		if wide := regexp.MustCompile(`.{81,}`).FindString(short + all); wide != "" {
			t.Errorf("the help of %s is too wide in %q", c.Name, wide)
		}
		if c.Brief == "" {
			t.Errorf("%s has no brief", c.Name)
		}
		for _, name := range c.Common {
			if !regexp.MustCompile(`(?m)^  (-\w, |    )--(no-)?` + name + `\s`).MatchString(short) {
				t.Errorf("%s has no common option %s", c.Name, name)
			}
		}
	}
}

func TestManPage(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "perfrep.1"), []byte(reportText(t, "man")), 0o600); err != nil {
		t.Fatal(err)
	}
	testenv.Run(t, dir, "mandoc", "-Tlint", "-Wwarning", "perfrep.1")
	page := regexp.MustCompile(".\b").ReplaceAllString(testenv.Run(t, dir, "mandoc", "-Tascii", "perfrep.1"), "")
	page = strings.Join(strings.Fields(page), " ")
	for _, c := range describeProgram().Commands {
		parts := slices.Concat([]string{"PERFREP " + strings.ToUpper(c.Name)}, c.Examples)
		for o := range c.Options() {
			parts = append(parts, strings.TrimSpace(o.Name+" "+o.Value)+" "+o.Help)
		}
		for _, part := range parts {
			if !strings.Contains(page, part) {
				t.Errorf("the man page lacks %q", part)
			}
		}
	}
}

func TestVersionOfEachKindOfBuild(t *testing.T) {
	const commit = "0123456789abcdef0123456789abcdef01234567"
	for _, c := range []struct{ version, commit, modified, want string }{
		{"v1.2.3", commit, "false", "v1.2.3 (commit 0123456789ab, go"},
		{"v1.2.3", "", "", "v1.2.3 (go"},
		{"v0.0.0-20260102030405-0123456789ab+dirty", commit, "true", "v0.0.0-20260102030405-0123456789ab+dirty (go"},
		{"(devel)", commit, "true", "devel+dirty (commit 0123456789ab, go"},
		{"(devel)", "", "", "devel (go"},
		{"", "", "", "devel (go"},
	} {
		got := newBuild(&debug.BuildInfo{
			Main:     debug.Module{Version: c.version},
			Settings: []debug.BuildSetting{{Key: "vcs.revision", Value: c.commit}, {Key: "vcs.modified", Value: c.modified}},
		}).String()
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("got %q, want %q...", got, c.want)
		}
	}
}
