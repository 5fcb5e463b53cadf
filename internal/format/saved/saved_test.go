package saved

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/internal/format/export"
	"github.com/perfrep/perfrep/report"
)

const plainFolded = "app;main;work 70\napp;main;operator new;clear_page_[k] 20\napp;main;work;step_[i] 9\napp;[libc.so.6] 1\n"

func TestFolded(t *testing.T) {
	for text, want := range map[string]string{
		plainFolded:                        "map[0|||[libc.so.6]:{1 1 0} 0|||clear_page:{20 20 0} 0|||work:{79 79 0}]",
		"libc.so.6;memcmp 3\napp;main 4\n": "map[0||app|main:{4 4 0} 0||libc.so.6|memcmp:{3 3 0}]",
		"a;b 750000\na;c 500000\n":         "map[0|||b:{3 750000 0} 0|||c:{2 500000 0}]",
		"a;b 600\na;c 400\n":               "map[0|||b:{600 600 0} 0|||c:{400 400 0}]",
		"7 a;b\n2 a;c\n":                   "map[0|||b:{7 7 0} 0|||c:{2 2 0}]",
		"a;b 7512345\na;c 811003\n":        "map[0|||b:{0 7512345 0} 0|||c:{0 811003 0}]",
		"60.00% a;b\n40.00% a;c\n":         "map[0|||b:{0 60000000 0} 0|||c:{0 40000000 0}]",
	} {
		in := mustRead(t, text)
		if got := fmt.Sprint(rowsOf(t, in.Profile, in.Keys)); got != want || (in.Uncounted != nil) != strings.Contains(want, "{0 ") {
			t.Errorf("%q gives %s (%v), want %s", text, got, in.Uncounted, want)
		}
	}
}

// TestVersion1 holds a stored report against perf's of the same recording. Never remake the file.
func TestVersion1(t *testing.T) {
	got, want := mustRead(t, readFile(t, "testdata/version1.json")), mustRead(t, readFile(t, testenv.Fixture("group.report")))
	if g, w := fmt.Sprint(got.Totals, rowsOf(t, got.Profile, got.Keys)), fmt.Sprint(want.Totals, rowsOf(t, want.Profile, want.Keys)); g != w {
		t.Errorf("got %s\nwant %s", g, w)
	}
}

func TestJSONIsExact(t *testing.T) {
	const period = 1<<63 + 1
	p := mustRead(t, plainText).Profile
	p.Frames[0].Symbol, p.Samples[0].Period = "a\xff\n\"<", period
	keys := []report.Field{report.Comm, report.DSO, report.Symbol}
	for _, opts := range []report.Options{{}, {Levels: [][]report.Field{keys[:1], keys[1:]}}} {
		r, err := report.Build(p, opts)
		if err != nil {
			t.Fatal(err)
		}
		var out bytes.Buffer
		if err := export.JSON(&out, p.Header, r); err != nil {
			t.Fatal(err)
		}
		if got := rowsOf(t, mustRead(t, out.String()).Profile, keys); len(got) != 3 || got["0|Web Content|app|a\xff\n\"<"].Period != period {
			t.Errorf("got %v", got)
		}
	}
}

func TestAsPeopleKeepThem(t *testing.T) {
	replace := func(expr, with string) func(string) string {
		return func(text string) string { return regexp.MustCompile(expr).ReplaceAllString(text, with) }
	}
	changes := map[string]func(string) string{
		"CRLF":           replace(`\n`, "\r\n"),
		"BOM":            replace(`^`, "\ufeff"),
		"colour":         replace(`(?m)^(.+)$`, "\x1b[31m$1\x1b[m"),
		"log above":      replace(`^`, "{\"reason\":\"built\"}\n   Compiling app v0.1.0\nexit status 0\n[ perf record: Woken up 1 times ]\n"),
		"warning below":  replace(`$`, "perfrep: warning: 3.00% has no name\n"),
		"decimal commas": replace(`\.(\d\d%)`, ",$1"),
		"GitHub":         replace(`(?m)^(.*\n)`, "2025-01-02T03:04:05.6789012Z $1"),
		"Jenkins":        replace(`(?m)^(.*\n)`, "[03:04:05] $1"),
		"no last break":  replace(`\n$`, ""),
		"UTF-16": func(text string) string {
			wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
			return wide
		},
	}
	for _, text := range []string{plainText, stableText, plainFolded, readFile(t, "testdata/version1.json"), readFile(t, testenv.Fixture("c.report"))} {
		clean := mustRead(t, text)
		for name, change := range changes {
			t.Run(clean.Kind+"/"+name, func(t *testing.T) {
				in := mustRead(t, change(text))
				if got, want := fmt.Sprint(in.Totals, rowsOf(t, in.Profile, in.Keys)), fmt.Sprint(clean.Totals, rowsOf(t, clean.Profile, clean.Keys)); got != want {
					t.Errorf("got %s\nwant %s", got, want)
				}
			})
		}
	}
}

func TestErrors(t *testing.T) {
	stored := readFile(t, "testdata/version1.json")
	for text, want := range map[string]string{
		strings.Replace(stored, `"version": 1`, `"version": 2`, 1): "version 2, and this perfrep reads up to version 1",
		stored[:len(stored)/2]: "cut short",
		strings.TrimSuffix(stableText, "   -    0%  (smaller rows)\n"):                                                    "line 6: the table lacks its last line",
		strings.Replace(plainText, "24.50%  a  b         [.] _ZN3geo4walkIdEET_i", "24.50%  a-name-beyond-its-column", 1): "line 10: the row can't be read",
		plainFolded + "app;ma":                     "line 5: the last stack has no weight",
		"exit status 1\n" + plainFolded:            "line 1: \"exit status 1\" could be a stack or",
		"a;b 1,234\na;c 7\n":                       "line 1: the weight 1,234 could be",
		"a;b 1 2\na;c 3 4\n":                       "two weights",
		"  60.00%  x  [.] f\n  40.00%  y  [.] g\n": "line 1: the names could be commands or files",
	} {
		if _, err := Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q gives %v, want %q", text, err, want)
		}
	}
	for _, text := range []string{"", "hello\n", `{"version": 1}`, "exit status 1\n", readFile(t, testenv.Fixture("c.data")), readFile(t, "saved.go")} {
		if _, err := Read(strings.NewReader(text)); !errors.Is(err, ErrUnknown) {
			t.Errorf("%.60q gives %v, want ErrUnknown", text, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{plainText, stableText, plainFolded, readFile(f, "testdata/version1.json"), "  60.00%  4  x  a.so  [.] f\n",
		"# Samples: 2  of events 'a, b'\n# Overhead  Command / Symbol\n 50.00%  50.00%  x\n    50.00%  50.00%  [.] f\n",
		encodePprof(f, smallPprof("samples/count", "cpu/nanoseconds")), encodePprof(f, smallPprof("alloc_space/bytes")), exportPprof(f, mustRead(f, plainText).Profile)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		in, err := Read(strings.NewReader(text))
		if err != nil {
			return
		}
		if len(in.Totals) != len(in.Profile.Header.Events) {
			t.Fatalf("%d totals for %d events", len(in.Totals), len(in.Profile.Header.Events))
		}
		for _, s := range in.Profile.Samples {
			if len(s.Stack) > 0 && in.Profile.Frames[s.Frame].Inlined {
				t.Fatalf("the running function of %v is inlined", s)
			}
		}
		if _, err := report.Build(in.Profile, report.Options{Sort: in.Keys}); err != nil && !errors.Is(err, report.ErrNoSamples) {
			t.Fatal(err)
		}
	})
}
