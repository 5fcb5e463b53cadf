package main

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/perfdata"
)

// speedscopeRelease returns the folder of the installed speedscope's page and schema.
func speedscopeRelease(t *testing.T) string {
	t.Helper()
	cli, err := filepath.EvalSymlinks(testenv.Tool(t, "speedscope"))
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Join(cli, "..", "..", "dist", "release")
}

func TestSpeedscopeSchemaHolds(t *testing.T) {
	dir, schema := t.TempDir(), filepath.Join(speedscopeRelease(t), "file-format-schema.json")
	exportFixture(t, "callchains", "--format", "speedscope", "-o", filepath.Join(dir, "stacks.json"))
	exportFixture(t, "two-events", "--format", "speedscope", "-o", filepath.Join(dir, "events.json"))
	reportText(t, "-i", saveWaits(t, "a", perfdata.SampleTime), "--format", "speedscope", "-o", filepath.Join(dir, "waits.json"))
	if out := testenv.Run(t, dir, "ajv", "validate", "-s", schema, "-d", "*.json"); strings.Count(out, " valid") != 3 {
		t.Error(out)
	}
}

func TestSpeedscopeShowsTheReportsFigures(t *testing.T) {
	const thread = "--tid=15207"
	dir, files := t.TempDir(), http.NewServeMux()
	exportFixture(t, "callchains", thread, "--no-inline", "--format", "speedscope", "-o", filepath.Join(dir, "stacks.json"))
	reportText(t, "-i", saveWaits(t, "a", perfdata.SampleTime), "--format", "speedscope", "-o", filepath.Join(dir, "waits.json"))
	files.Handle("/", http.FileServer(http.Dir(speedscopeRelease(t))))
	files.Handle("/exports/", http.StripPrefix("/exports/", http.FileServer(http.Dir(dir))))
	server := httptest.NewServer(files)
	defer server.Close()

	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testenv.Tool(t, "chromium")),
		chromedp.Flag("disable-gpu", false), chromedp.Flag("use-angle", "swiftshader"), chromedp.Flag("enable-unsafe-swiftshader", true), // it needs WebGL
		chromedp.Flag("disable-component-update", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	limited, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	process, cancel := chromedp.NewExecAllocator(limited, options...)
	defer cancel()
	tab, cancel := chromedp.NewContext(process)
	defer cancel()

	for name, periods := range map[string]map[string]int{
		"stacks.json": textSelf(t, "callchains", thread),
		"waits.json":  {"[unknown]": 4 * millisecond, "[blocked]": 700 * millisecond, "[preempted]": 5 * millisecond},
	} {
		page := fmt.Sprintf("%s/?%s#view=sandwich&profileURL=%s", server.URL, name, url.QueryEscape(server.URL+"/exports/"+name))
		if err := chromedp.Do(tab, chromedp.Navigate(page)); err != nil {
			t.Fatal(err)
		}
		var table string
		for table == "" { // the page has other tables while it loads
			var err error
			table, err = chromedp.Run(tab, chromedp.Evaluate[string](
				`[...document.querySelectorAll("tr:has(td)")].filter(row => row.textContent.includes("%")).map(row => row.cells[1].textContent + " " + row.cells[2].textContent).join("\n")`))
			if err != nil {
				t.Fatal(err)
			}
			time.Sleep(50 * time.Millisecond)
		}
		got := map[string]int{}
		for row := range strings.Lines(table) { // such as "1.50ms (10%) main"
			if fields := strings.Fields(row); fields[0] != "0.00ns" {
				self, err := time.ParseDuration(fields[0])
				if err != nil {
					t.Fatalf("%v in:\n%s", err, table)
				}
				got[fields[2]] += int(self)
			}
		}
		if diff := cmp.Diff(periods, got); diff != "" {
			t.Errorf("%s (-want +speedscope):\n%s", name, diff)
		}
	}
}

// A firefoxProfiler is a session of the profiler's command line, which runs the web page's own code.
type firefoxProfiler struct {
	t            *testing.T
	symbolServer string // ours, so that no other is asked
}

func loadInFirefox(t *testing.T, export string) firefoxProfiler {
	t.Helper()
	cli := testenv.Tool(t, "profiler-cli")
	sessions, err := os.MkdirTemp("", "sessions") //nolint:usetesting // t.TempDir is too long for a socket.
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("PROFILER_CLI_SESSION_DIR", sessions)
	server := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(func() {
		if out, err := exec.CommandContext(context.Background(), cli, "stop", "--session", "test").CombinedOutput(); err != nil {
			t.Errorf("%v: %s", err, out)
		}
		server.Close()
		_ = os.RemoveAll(sessions)
	})
	out, err := exec.CommandContext(t.Context(), cli, "load", saveExport(t, export), "--session", "test", "--symbol-server", server.URL).CombinedOutput()
	// It gives its daemon half a second to start, which a busy machine exceeds.
	for tries, isLate := 0, strings.Contains(string(out), "did not become ready"); isLate && err != nil && tries < 50; tries++ {
		out, err = exec.CommandContext(t.Context(), cli, "status", "--session", "test").CombinedOutput()
	}
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return firefoxProfiler{t, server.URL}
}

func (p firefoxProfiler) ask(command string) string {
	p.t.Helper()
	return testenv.Run(p.t, "", "profiler-cli", strings.Fields(command+" --json --session test")...)
}

// self returns each function's own weight, multiplied by scale, and the handles of those that have any.
func (p firefoxProfiler) self(options string, scale float64) (weights map[string]int, handles []string) {
	p.t.Helper()
	weights = map[string]int{}
	for _, f := range decodeJSON[struct {
		Functions []struct {
			Name, FunctionHandle string
			SelfSamples          float64
		}
	}](p.t, p.ask("thread functions --limit 0 "+options)).Functions {
		if f.SelfSamples > 0 {
			handles = append(handles, f.FunctionHandle)
			weights[f.Name] += int(math.Round(f.SelfSamples * scale))
		}
	}
	return weights, handles
}

func TestFirefoxShowsTheReportsFigures(t *testing.T) {
	const thread = "--tid=15212"
	profiler := loadInFirefox(t, exportFixture(t, "callchains", "--no-inline", "--format", "firefox"))
	got, handles := profiler.self("", millisecond) // of the thread with most samples, which it opens with
	if diff := cmp.Diff(textSelf(t, "callchains", thread), got); diff != "" {
		t.Errorf("functions (-text +profiler):\n%s", diff)
	}

	clear(got)
	for _, function := range handles { // two are called step, each in a file of its own
		source := decodeJSON[struct {
			SrcAnnotation struct {
				Filename string
				Lines    []struct{ LineNumber, SelfSamples float64 }
			}
		}](t, profiler.ask("function annotate "+function+" --symbol-server "+profiler.symbolServer)).SrcAnnotation
		for _, line := range source.Lines {
			if line.SelfSamples > 0 {
				got[fmt.Sprint(filepath.Base(source.Filename), ":", line.LineNumber)] = int(math.Round(line.SelfSamples * millisecond))
			}
		}
	}
	want, _ := periodsByName(t, `^ *(\d+) +(\S+:\d+) *$`, exportFixture(t, "callchains", thread, "--no-children", "-g", "none", "-F", "period,srcline"))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("lines (-text +profiler):\n%s", diff)
	}
}

func TestFirefoxShowsEachEventOfEachThread(t *testing.T) {
	profiler := loadInFirefox(t, exportFixture(t, "two-events", "--format", "firefox"))
	var handles []string
	for _, thread := range decodeJSON[struct {
		Threads []struct{ Name, ThreadHandle string }
	}](t, profiler.ask("thread list --limit 0")).Threads {
		if strings.HasSuffix(thread.Name, " ("+faults+")") {
			handles = append(handles, thread.ThreadHandle)
		}
	}
	got, _ := profiler.self("--thread "+strings.Join(handles, ","), 1)
	if diff := cmp.Diff(textSelf(t, "two-events", "--event", faults), got); diff != "" {
		t.Errorf("(-text +profiler):\n%s", diff)
	}
}

func TestFirefoxShowsWaits(t *testing.T) {
	profiler := loadInFirefox(t, reportText(t, "-i", saveWaits(t, "a", perfdata.SampleTime), "--format", "firefox"))
	got, _ := profiler.self("--include-idle", 1)
	if diff := cmp.Diff(map[string]int{"[unknown]": 4, "[blocked]": 700, "[preempted]": 5}, got); diff != "" {
		t.Errorf("functions (-want +profiler):\n%s", diff)
	}
	type marker struct {
		Label           string
		Start, Duration float64
	}
	var markers []marker
	for _, kind := range decodeJSON[struct {
		ByType []struct{ TopMarkers []marker }
	}](t, profiler.ask("thread markers")).ByType {
		markers = append(markers, kind.TopMarkers...)
	}
	byStart := cmpopts.SortSlices(func(a, b marker) bool { return a.Start < b.Start })
	if diff := cmp.Diff([]marker{{"[blocked]", 2, 700}, {"[preempted]", 703, 5}}, markers, byStart); diff != "" {
		t.Errorf("markers (-want +profiler):\n%s", diff)
	}
}
