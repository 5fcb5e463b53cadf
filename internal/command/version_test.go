package command

import (
	"runtime/debug"
	"strings"
	"testing"
)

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
