package main

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/internal/testenv"
)

var updateReadme = flag.Bool("update-readme", false, "rewrite the reports in README.md")

// readmeExample matches a block with one "go" command and the block after it, its output.
var readmeExample = regexp.MustCompile("(?s)```sh\ngo (run [^\n]*)\n```\n\n```\n(.*?)```")

func TestReadmeExamples(t *testing.T) {
	path := filepath.Join(testenv.Root(), "README.md")
	readme, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	examples := readmeExample.FindAllSubmatchIndex(readme, -1)
	if len(examples) == 0 {
		t.Fatal("README.md has no example")
	}
	// Backward, so that an update doesn't move the examples that remain.
	for _, at := range slices.Backward(examples) {
		args, want := string(readme[at[2]:at[3]]), string(readme[at[4]:at[5]])
		got := strings.TrimRight(testenv.Run(t, testenv.Root(), "go", strings.Fields(args)...), "\n") + "\n"
		if *updateReadme {
			readme = slices.Replace(readme, at[4], at[5], []byte(got)...)
		} else if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("go %s (-README +output):\n%s", args, diff)
		}
	}
	if *updateReadme {
		if err := os.WriteFile(path, readme, 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
