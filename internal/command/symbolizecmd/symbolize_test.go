package symbolizecmd

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/dev/property"
	"github.com/perfrep/perfrep/normalize"
	"github.com/perfrep/perfrep/perfdata"
)

func symbolized(input string) (stdout, stderr string, result console.Status) {
	var out, messages strings.Builder
	c := &console.Console{Stdin: iotest.HalfReader(strings.NewReader(input)), Stdout: &out, Stderr: &messages}
	result, err := NewSymbolize().Run(c, nil)
	if err != nil {
		c.Say("%v", err)
	}
	return out.String(), messages.String(), result
}

func TestNormalizedLines(t *testing.T) {
	for want, f := range map[string]normalize.File{
		`00ff 0x10 /a b\x0a\x5c\x20`:    {Kind: normalize.Binary, Path: "/a b\n\\ ", BuildID: "\x00\xff"},
		"- 0x10 /a":                     {Kind: normalize.Binary, Path: "/a"},
		"? 0x10 /a (deleted)":           {Kind: normalize.Binary, Path: "/a", Deleted: true, Err: io.EOF},
		"unknown 0x10 unmapped":         {Err: normalize.ErrUnmapped},
		"unknown 0x10 anonymous [heap]": {Path: "[heap]", Err: normalize.ErrAnonymous},
	} {
		if got := newAddressLine(f, 16).String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestNormalizedLinesReadBack(t *testing.T) {
	pieces := rapid.SliceOf(rapid.SampledFrom([]string{"a", " ", "\t", "\r", "\n", `\`, "x20", "\xff", "é", "\u2028"}))
	property.Check(t, func(t *rapid.T) {
		f := normalize.File{Kind: normalize.Binary, Path: "/" + strings.Join(pieces.Draw(t, "path"), "")}
		f.BuildID = perfdata.BuildID(rapid.SliceOf(rapid.Byte()).Draw(t, "id"))
		want := newAddressLine(f, normalize.Offset(rapid.Uint64().Draw(t, "offset")))
		if got, err := parseAddressLine(strings.TrimSpace(want.String())); err != nil || got != want {
			t.Fatalf("%q gave %q, %v", want, got, err)
		}
	})
}

func FuzzNormalizedLine(f *testing.F) {
	for _, seed := range []string{`00ff 0x10 /a b\x0a\x5c\x20`, "- 10\t/a", "? 0X1 /a (deleted)", "unknown 0x1 unmapped", "ab 1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		want, err := parseAddressLine(strings.TrimSpace(line))
		if err != nil {
			return
		}
		if got, err := parseAddressLine(strings.TrimSpace(want.String())); err != nil || got != want {
			t.Errorf("%q is written as %q, which is read as %q, %v", line, want, got, err)
		}
	})
}

func TestSymbolizeKeepsInStepOnBadLines(t *testing.T) {
	stdout, stderr, result := symbolized("abc 1 /a\n\nab 0xg /a\nab\nunknown 0x1 unmapped\n")
	if stdout != strings.Repeat("??\n", 4) || result != console.Damaged || strings.Count(stderr, "\n") != 3 || !strings.Contains(stderr, "line 3: ") {
		t.Errorf("got %q, %q, status %d", stdout, stderr, result)
	}
	if _, stderr, result := symbolized(strings.Repeat("a", 1<<17)); result != console.NoResult || !strings.Contains(stderr, "line 1 is too long") {
		t.Errorf("got %q, status %d", stderr, result)
	}
}

func TestSymbolizeAnswersEachLineAtOnce(t *testing.T) {
	stdin, questions := io.Pipe()
	answers, stdout := io.Pipe()
	defer questions.Close()
	go func() {
		_, _ = NewSymbolize().Run(&console.Console{Stdin: stdin, Stdout: stdout, Stderr: io.Discard}, nil)
	}()
	fmt.Fprint(questions, "unknown 0x1 unmapped\nunkn")
	if got, err := bufio.NewReader(answers).ReadString('\n'); got != "??\n" {
		t.Errorf("got %q, %v", got, err)
	}
}
