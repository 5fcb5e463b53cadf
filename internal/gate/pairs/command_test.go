//go:build unix

package pairs

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

func TestCommandsAreSplitAsByTheShell(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv("HOME", "/home/some one")
	t.Setenv("TWO", "two  words")
	t.Setenv("A", "outer")
	t.Setenv("B", "")
	// It prints what it was given.
	if err := os.WriteFile("show", []byte("#!/bin/sh\nprintf '%s\\0' \"$A\" \"$B\" \"$@\"\n"), 0o777); err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{
		`./show`,
		`  ./show a   'b  c' "d 'e'" f\ g '' "\"\$\n" # comment`,
		`./show '|' "a > b" \; '$(date)' a=b`,
		"./show a \\\n b\n",
		`./show $TWO "$TWO" '$TWO' ${TWO}s $UNSET "$UNSET" ${UNSET:-other} $((1+2))`,
		`./show ~ ~/a "~" a~ --in=~/a`,
		`./show sh* "sh*" -bench=.* ^Parse$`,
		`A=$PWD/old:$A ./show $A`,
		`A=$TWO B="$A!" ./show`,
		`A= B=sh* ./show`,
		`A=1 A=2$A ./show`,
		`A=a\ b B='\ '"\ \$" ./show`,
		`A=a\:~ B=:$A::"b": ./show`,
		`A=~/lib B=/lib:~/lib:~ ./show`,
		`A="/lib:~/lib" B=$PWD:~/lib ./show`,
	} {
		c, err := ParseCommand(text)
		if err != nil {
			t.Errorf("%s: %v", text, err)
			continue
		}
		got, want := testenv.Run(t, dir, "env", slices.Concat(c.Env, c.Args)...), testenv.Run(t, dir, "sh", "-c", text)
		if got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestBadCommandsAreExplained(t *testing.T) {
	for want, texts := range map[string][]string{
		"sh -c '...'":      {"a | b", "a > b", "a 2>&1", "<b a", "a && b", "a; b", "a\nb", "a &", "! a", "a $(b)", "A=\"`b`\" a", "(a)", "for a in b; do c; done"},
		"names no program": {"", " # a", "A=1", "$UNSET"},
		"closing quote":    {"a 'b"},
		"set it":           {"a ${UNSET?set it}"},
	} {
		for _, text := range texts {
			if _, err := ParseCommand(text); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q: got %v, want %q in it", text, err, want)
			}
		}
	}
}
