package cli

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/profile"
)

func TestParse(t *testing.T) {
	for line, want := range map[string]string{
		"-n --sort a --sort=b x": "true b  [x]",
		"-nsa":                   "true a  []",
		"-ns -g":                 "true -g  []",
		"--so --no-show-nr":      "false --no-show-nr  []",
		"-n --no-show":           "false   []",
		"-g none x":              "false  none [x]",
		"-gnone":                 "false  none []",
		"-ng":                    "true  graph []",
		"--call -n":              "true  graph []",
		"-g --no-call-graph":     "false  none []",
		"- -- -n --bad":          "false   [- -n --bad]",
		"--s":                    "--s is ambiguous: it could be --show-nr, --sort, --stitch-lbr",
		"--srot a":               "unknown option --srot; did you mean --sort?",
		"--zebra":                "unknown option --zebra",
		"--=x":                   "unknown option --",
		"-nZ":                    "unknown option -Z",
		"--sti":                  "perf's --stitch-lbr is not supported",
		"-nD":                    "perf's --dump (-D) is not supported",
		"--show-nr=1":            "--show-nr takes no value",
		"-s":                     "--sort needs a value",
		"--limit 101":            `--limit: "101" is not a percentage from 0 to 100`,
		"--limit NaN":            `--limit: "NaN" is not a percentage from 0 to 100`,
		"--li 5":                 "false   []",
		"--lin x":                "false x  []",
		"--hel":                  ErrHelp.Error(),
		"--help-all":             ErrHelpAll.Error(),
		"-n --version":           ErrVersion.Error(),
		"--versiom":              "unknown option --versiom; did you mean --version?",
		"-nh":                    ErrHelp.Error(),
	} {
		var (
			show        bool
			sort, graph string
		)
		optional := String("g,call-graph", "MODE", "", &graph)
		optional.Implied, optional.Negated = "graph", "none"
		c := Command{Lacking: []string{"stitch-lbr", "D,dump"}, Sections: []Section{{Options: []Option{
			Bool("n,show-nr", "", &show), String("s,sort", "KEYS", "", &sort), optional, Var("limit", "N", "", new(float64), Percent),
			String("line", "KEYS", "", &sort).AddedIn(1),
		}}}}
		operands, err := c.Parse(strings.Fields(line))
		got := fmt.Sprintf("%v %s %s %v", show, sort, graph, operands)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestNames(t *testing.T) {
	for list, want := range map[string][]string{
		"a,,b c,":                       {"a", "b c"},
		"map<K,f(a, b)>::get,x":         {"map<K,f(a, b)>::get", "x"},
		"operator<,operator>,a<b,c":     {"operator<", "operator>", "a<b", "c"},
		"F<fn() -> A, B>,p::operator->": {"F<fn() -> A, B>", "p::operator->"},
		",":                             nil,
		"file:///no/such/file":          nil,
	} {
		if got, err := Names(list); !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("Names(%q) = %q, %v; want %q", list, got, err, want)
		}
	}
}

func TestNamesFromAFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "list")
	all := []string{"x", "a,b", "c d"}
	for content, want := range map[string][]string{
		"a,b\nc d\n":                all,
		"a,b\nc d":                  all,
		"\ufeffa,b\r\n\r\nc d \r\n": all,
		"\n \na,b\rc d\n\n":         all,
		"\xff\xfea\x00\n\x00":       {"x", "a"},
		"a\x00\n\x00":               nil,
	} {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := Names("x,file://" + path); !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%q: got %q, %v; want %q", content, got, err, want)
		}
	}
}

func TestCPUs(t *testing.T) {
	for list, want := range map[string][]int{"3,0-1,1": {0, 1, 3}, "": nil, "2-1": nil, "-1": nil, "0-99999999": nil} {
		if got, err := CPUs(list); !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("CPUs(%q) = %v, %v; want %v", list, got, err, want)
		}
	}
}

func TestTimes(t *testing.T) {
	const first, last = 1000, 2000
	type spans = []profile.TimeRange
	for text, want := range map[string]spans{
		"1.5,1700000000.000000001": {{From: 1.5e9, To: 1700000000000000001}},
		",2 3,":                    {{From: 0, To: 2e9}, {From: 3e9, To: math.MaxUint64}},
		"10%":                      {{From: 1000, To: 1099}},
		"10%/2,10%/10":             {{From: 1100, To: 1199}, {From: 1900, To: 2000}},
		"0%-12.5%,30%-100%":        {{From: 1000, To: 1124}, {From: 1300, To: 2000}},

		"": nil, "2,1": nil, "1.0000000001,2": nil, "1,2,3": nil, "-1,2": nil, "99999999999,": nil,
		"10%/0": nil, "10%/11": nil, "20%-10%": nil, "0-10%": nil, "0%-101%": nil,
	} {
		var got spans
		times, err := ParseTimes(text)
		if err == nil {
			got = times.Ranges(first, last)
		}
		if !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%q: got %v, %v; want %v", text, got, err, want)
		}
	}
}
