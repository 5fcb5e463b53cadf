package export_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	pprof "github.com/google/pprof/profile"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/internal/format/export"
	"github.com/perfrep/perfrep/internal/format/saved"
	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

var awkward = []string{
	"</script>", "a|b", `a\|b`, "`tick``", `"quoted", 'twice'`, "\x1b[31mred", "bad\xff", "two\nlines", "[u8; 4]",
	"=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", " =1", "'x", "*f*<T>(&amp;)", "ends in 12", "名前",
}

const tick = 250_000

// awkwardProfile has main call each awkward name, the last most often. Each has "inner" inlined.
func awkwardProfile() (p *profile.Profile, total uint64) {
	file := &dso.File{Path: "/bin/app", Name: "app"}
	frame := func(name string, line int) profile.Frame {
		return profile.Frame{File: file, Mode: perfdata.ModeUser, Symbol: name, Plain: true, Inlined: name == "inner", Source: "/src/app.c", Line: line}
	}
	p = &profile.Profile{
		Header: &perfdata.Header{
			Events:   []*perfdata.Event{{Name: "cpu-clock:u", Type: 1}},
			BuildIDs: []perfdata.FileID{{Path: file.Path, BuildID: perfdata.BuildID("12345678" + strings.Repeat("\x00", 12)), Padded: true}},
		},
		Files: []*dso.File{file}, Frames: []profile.Frame{frame("main", 1), frame("inner", 2)},
	}
	thread := &profile.Thread{Comm: "#a;b", PID: 7, TID: 8}
	for i, name := range awkward {
		id, count := profile.FrameID(len(p.Frames)), uint64(i+1)
		p.Frames = append(p.Frames, frame(name, 3))
		p.Samples = append(p.Samples, profile.Sample{Thread: thread, CPU: -1, Frame: id, Stack: []profile.FrameID{1, id, 0}, Count: count, Period: count * tick})
		total += count * tick
	}
	return p, total
}

// wantPeriods is what awkwardProfile should read back as.
func wantPeriods() map[string]string {
	want := make(map[string]string)
	for i, name := range awkward {
		want[printable.String(name)] = fmt.Sprint((i + 1) * tick)
	}
	return want
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func written(t *testing.T, write func(io.Writer) error) *bytes.Buffer {
	t.Helper()
	var out bytes.Buffer
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	return &out
}

func equal(t *testing.T, what string, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestPprofReadsBack(t *testing.T) {
	p, _ := awkwardProfile()
	stacks := must(report.BuildStacks(p, report.Options{Inline: true}))
	read := must(pprof.Parse(written(t, func(w io.Writer) error { return export.Pprof(w, p.Header, stacks) })))
	got := make(map[string]string)
	for _, s := range read.Sample {
		var shape []string
		for _, loc := range s.Location {
			shape = append(shape, fmt.Sprintf("%d from %s %s:%d", len(loc.Line), loc.Line[0].Function.Name, loc.Line[0].Function.Filename, loc.Line[0].Line))
		}
		equal(t, "locations", []string{"2 from inner /src/app.c:2", "1 from main /src/app.c:1"}, shape)
		equal(t, "labels", map[string][]string{"comm": {"#a;b"}, "pid": {"7"}, "tid": {"8"}}, s.Label)
		got[s.Location[0].Line[1].Function.Name] = fmt.Sprint(s.Value[0])
	}
	equal(t, "periods", wantPeriods(), got)
	equal(t, "type", "cpu-clock_u nanoseconds", read.SampleType[0].Type+" "+read.SampleType[0].Unit)
	equal(t, "mapping", "/bin/app 3132333435363738", read.Mapping[0].File+" "+read.Mapping[0].BuildID)
}

func TestFoldedReadsBack(t *testing.T) {
	p, total := awkwardProfile()
	other := p.Samples[0] // of another thread, and so on the same line
	other.Thread = &profile.Thread{Comm: other.Thread.Comm, TID: 9}
	p.Samples = append(p.Samples, other)
	want := wantPeriods()
	want[awkward[0]] = fmt.Sprint(2 * tick)
	want["=1"] = want[" =1"]
	delete(want, " =1")

	stacks := must(report.BuildStacks(p, report.Options{Inline: true}))
	out := written(t, func(w io.Writer) error { return export.Folded(w, stacks) })
	if lines := slices.Collect(strings.Lines(out.String())); !slices.IsSorted(lines) || len(lines) != len(awkward) {
		t.Errorf("want %d sorted lines:\n%s", len(awkward), out)
	}
	read := must(saved.Read(out))
	got := make(map[string]string)
	for _, s := range read.Profile.Samples {
		name := printable.String(read.Profile.Frames[s.Frame].Symbol)
		got[strings.TrimSpace(name)] = fmt.Sprint(s.Period)
		equal(t, "depth", 4, len(s.Stack))
	}
	equal(t, "periods", want, got)
	equal(t, "total", []report.Weight{{Samples: total/tick + 1, Period: total + tick}}, read.Totals)
}

func TestFoldedIsDrawnByFlameGraph(t *testing.T) {
	const flameGraph = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl" // Debian's only copy
	p, total := awkwardProfile()
	for _, inline := range []bool{true, false} {
		stacks := must(report.BuildStacks(p, report.Options{Inline: inline}))
		dir := writeFile(t, written(t, func(w io.Writer) error { return export.Folded(w, stacks) }))
		svg := testenv.Run(t, dir, flameGraph, "file")
		if want := fmt.Sprintf("all (%d samples", total); !strings.Contains(strings.ReplaceAll(svg, ",", ""), want) {
			t.Errorf("%q is not in:\n%s", want, svg)
		}
		for i := range p.Samples {
			p.Samples[i].Stack = p.Samples[i].Stack[1:]
		}
	}
}

func writeFile(t *testing.T, content *bytes.Buffer) (dir string) {
	t.Helper()
	dir = t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "file"), content.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestCSVReadsBack(t *testing.T) {
	p, _ := awkwardProfile()
	r := must(report.Build(p, report.Options{Columns: []report.Field{report.Overhead, report.Symbol}}))
	out := written(t, func(w io.Writer) error { return export.CSV(w, r) })
	equal(t, "CRLFs", len(awkward)+1, strings.Count(out.String(), "\r\n"))
	dir := writeFile(t, out)
	lines := must(csv.NewReader(out).ReadAll())
	equal(t, "header", strings.Fields("event overhead samples period total_period symbol level inlined"), lines[0])
	got := make(map[string]string)
	for _, line := range lines[1:] {
		if strings.ContainsAny(strings.TrimLeft(line[5], " ")[:1], "=+-@\t\r") {
			t.Errorf("%q is a formula", line[5])
		}
		got[strings.TrimPrefix(line[5], "'")] = line[3]
	}
	equal(t, "periods", wantPeriods(), got)

	const script = "import csv, json; print(json.dumps(list(csv.reader(open('file', newline='', encoding='utf-8'), strict=True))))"
	var python [][]string
	if err := json.Unmarshal([]byte(testenv.Run(t, dir, "python3", "-c", script)), &python); err != nil {
		t.Fatal(err)
	}
	equal(t, "as Python reads it", lines, python)
}

// markdownCells returns the body's rows as a Markdown parser reads them. Markup other than code fails.
func markdownCells(t *testing.T, r *report.Report, maxRows int) (rows [][]string) {
	t.Helper()
	source := written(t, func(w io.Writer) error { return export.Markdown(w, r, maxRows) })
	page := written(t, func(w io.Writer) error {
		return goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert(source.Bytes(), w)
	})
	cell := regexp.MustCompile(`<td[^>]*>(?:<code>)?([^<]*)(?:</code>)?</td>`)
	for _, row := range strings.Split(page.String(), "<tr>")[2:] {
		var cells []string
		for _, match := range cell.FindAllStringSubmatch(row, -1) {
			cells = append(cells, html.UnescapeString(match[1]))
		}
		equal(t, "cells in "+row, len(r.Columns), len(cells))
		rows = append(rows, cells)
	}
	return rows
}

func TestMarkdownReadsBack(t *testing.T) {
	p, _ := awkwardProfile()
	r := must(report.Build(p, report.Options{Columns: []report.Field{report.Period, report.Symbol}}))
	got := make(map[string]string)
	for _, row := range markdownCells(t, r, 0) {
		got[row[1]] = row[0]
	}
	equal(t, "periods", wantPeriods(), got)
}

func TestMarkdownSumsTheRest(t *testing.T) {
	p, total := awkwardProfile()
	n := uint64(len(awkward))
	r := must(report.Build(p, report.Options{Sort: []report.Field{report.Symbol}, Columns: []report.Field{report.Period, report.Symbol}}))
	equal(t, "rows", [][]string{
		{fmt.Sprint((n - 1) * tick), awkward[n-2]},
		{fmt.Sprint(n * tick), awkward[n-1]},
		{fmt.Sprint(total - (2*n-1)*tick), fmt.Sprintf("(%d more)", n-2)},
	}, markdownCells(t, r, 2))
}
