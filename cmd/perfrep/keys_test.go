package main

import (
	"compress/gzip"
	"compress/zlib"
	"encoding/base64"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/internal/dev/synth"
	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// keyCases has a recording for each key that needs a special one.
func keyCases(t *testing.T) map[string]synth.Input {
	t.Helper()
	cgroups, err := synth.Write(t.TempDir(), synth.Cgroups, 2000, nil)
	if err != nil {
		t.Fatal(err)
	}
	return map[string]synth.Input{"cgroup": cgroups, "symoff": cgroups}
}

const periodAndKey = `^ *(\d+) +(?:\[.\] )?(\S.*?) *$`

func TestKeysAgreeWithPerf(t *testing.T) {
	for key, in := range keyCases(t) {
		args := []string{"report", "--stdio", "-f", "-q", "-i", in.Path, "--symfs", in.SymFS, "-F", "period," + key}
		perfArgs, pattern := args, periodAndKey
		if key == "symoff" { // a key only since perf 6.3, but much longer a field of perf script
			perfArgs, pattern = []string{"script", "-f", "-i", in.Path, "--symfs", in.SymFS, "-F", "period,ip,sym,symoff"}, `^ *(\d+) +\w+ (\S+)$`
		}
		want, _ := periodsByName(t, pattern, testenv.Run(t, "", "perf", perfArgs...))
		got, _ := periodsByName(t, periodAndKey, reportText(t, args...))
		if diff := cmp.Diff(want, got); diff != "" || len(got) < 3 {
			t.Errorf("%s, -perf +perfrep:\n%s", key, diff)
		}
	}
}

var zlibInBase64 = regexp.MustCompile(`eJ[\w+/=]{100,}`)

// unpacked returns the text in an output. A pprof profile and a page's data are packed.
func unpacked(t *testing.T, format, output string) string {
	t.Helper()
	var r io.Reader = strings.NewReader(output)
	var err error
	switch format {
	case "pprof":
		r, err = gzip.NewReader(r)
	case "html":
		r, err = zlib.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(zlibInBase64.FindString(output))))
	}
	if err != nil {
		t.Fatal(err)
	}
	text, err := io.ReadAll(r)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestKeysWorkInEveryFormat(t *testing.T) {
	for key, in := range keyCases(t) {
		args := []string{"-i", in.Path, "--symfs", in.SymFS, "--sort", key}
		periods, _ := periodsByName(t, periodAndKey, reportText(t, append(args, "-F", "period,"+key)...))
		heaviest := slices.MaxFunc(slices.Sorted(maps.Keys(periods)), func(a, b string) int { return periods[a] - periods[b] })
		for _, format := range formatNames(t) {
			if output := unpacked(t, format, reportText(t, append(args, "--format", format)...)); !strings.Contains(output, heaviest) {
				t.Errorf("--sort %s --format %s lacks %q", key, format, heaviest)
			}
		}
		saved := saveExport(t, reportText(t, append(args, "--format", "json")...))
		if verdict := reportText(t, "diff", "--sort", key, "--symfs", in.SymFS, "--all", saved, in.Path); !strings.Contains(verdict, heaviest) {
			t.Errorf("diff --sort %s lacks %q:\n%s", key, heaviest, verdict)
		}
	}
}
