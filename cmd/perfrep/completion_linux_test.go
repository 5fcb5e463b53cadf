package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// typist is a zsh script that starts the shell $1 on a terminal, and types the
// other arguments there, each once the shell is back at its prompt.
const typist = `
zmodload zsh/zpty
zpty shell "$1"
shift
for keys; do
	zpty -w shell "$keys; echo do''ne"
	zpty -r -m shell screen '*done*' || exit
done
zpty -d shell
`

// TestShellsComplete presses Tab in real shells, and then looks at the arguments that they have made.
func TestShellsComplete(t *testing.T) {
	testenv.NeedNative(t)
	cases := []struct{ typed, want string }{
		{"buil", "buildid-list"},
		{"annot", "annotate"},
		{"script --relt", "script --reltime"},
		{"diff --ru", "diff --run"},
		{"archive --sour", "archive --sources"},
		{"help sym", "help symbolize"},
		{"completion z", "completion zsh"},
		{"--hier", "--hierarchy"},
		{"--no-chi", "--no-children"},
		{"diff --min-sh", "diff --min-share"},
		{"--format ma", "--format markdown"},
		{"--form=sv", "--form=svg"},
		{"-ns dso,symb", "-ns dso,symbol"},
		{"--sort=comm,srcl", "--sort=comm,srcline"},
		{"-g fractal,5,perc", "-g fractal,5,percent"},
		{"-g --inv", "-g --inverted"},
		{"-i app", "-i app.data"},
		{"--input=app", "--input=app.data"},
		{"-i two", "-i two words.data"},
		{"--symfs ru", "--symfs runs/"},
		{"--symfs=ru", "--symfs=runs/"},
		{"--dsos app", "--dsos app"},
		{"diff runs app", "diff runs app.data"},
		{"record -e task-c", "record -e task-clock"},
		{"record -g perfre", "record -g perfrep"},
		{"record ls --rep", "record ls --rep"},
		{"record ls -l app", "record ls -l app.data"},
	}
	for shell, c := range map[string]struct{ start, setup string }{
		"bash": {"bash --norc", "source <(perfrep completion bash)"},
		"zsh":  {"zsh -f", "perfrep completion zsh >_perfrep; fpath+=($PWD); autoload compinit; compinit -uD; unsetopt autoremoveslash"},
		"fish": {"fish --no-config", "perfrep completion fish | source"},
	} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			testenv.Tool(t, shell)
			testenv.Tool(t, "zsh")
			dir := t.TempDir()
			for _, name := range []string{"app.data", "two words.data", "rust.data", "runs/1.data"} {
				path := filepath.Join(dir, name)
				if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, nil, 0o600)); err != nil {
					t.Fatal(err)
				}
			}
			start := fmt.Sprintf("env -i HOME=%q PATH=%q TERM=vt100 %s", dir, os.Getenv("PATH"), c.start)
			args := []string{"60", "zsh", "-fc", typist, "typist", start, c.setup}
			var want strings.Builder
			for _, c := range cases {
				// After Tab, go to the line's start to put echo there, and back to its end.
				args = append(args, "perfrep "+c.typed+"\t\x01echo >>log \x05")
				want.WriteString("perfrep " + c.want + "\n")
			}
			testenv.Run(t, dir, "timeout", args...)
			if diff := cmp.Diff(want.String(), testenv.Run(t, dir, "cat", "log")); diff != "" {
				t.Errorf("-want +completed:\n%s", diff)
			}
		})
	}
}
