package webpage_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/chromedp/chromedp"

	"github.com/perfrep/perfrep/internal/command"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/perfdata"
)

// perfrep returns what the command line prints.
func (b browser) perfrep(args ...string) string {
	b.t.Helper()
	var out, messages strings.Builder
	if status := command.Run(&console.Console{Stdout: &out, Stderr: &messages}, args); status != console.Done {
		b.t.Fatalf("%q: status %d: %s", args, status, &messages)
	}
	return out.String()
}

// openRecording opens the page of a recording, and returns the options that it was made with.
func (b browser) openRecording(path string, options ...string) []string {
	b.t.Helper()
	options = append([]string{"-i", path, "--symfs", testenv.Fixture("bin") + ",flat"}, options...)
	b.load([]byte(b.perfrep(append(options, "--format", "html")...)))
	return slices.Clip(options)
}

// wantFiguresOf compares the Self and Total in some columns of the table with those of the text report.
func (b browser) wantFiguresOf(column int, options ...string) {
	b.t.Helper()
	want := b.perfrep(append(options, "-q", "-g", "none", "-t", "|", "-F", "overhead,overhead_children,dso,sym")...)
	want = regexp.MustCompile(` *\| *`).ReplaceAllString(want, " ")
	rows := evaluate[[][]string](b, `[...document.querySelectorAll("#rows .row")].map(row => [...row.children].map(cell => cell.matches(".name") ? cell.title : cell.textContent))`)
	compared := 0
	for _, cells := range rows {
		name := cells[slices.IndexFunc(cells, func(cell string) bool { return !strings.ContainsAny(cell, "%+−–") })]
		if self, total := strings.Replace(cells[column], "–", "0.00%", 1), cells[column+1]; total != "–" && !strings.HasPrefix(name, "0x") {
			if compared++; !regexp.MustCompile(`(?m)^ *` + self + " " + total + ` .*\[.\] ` + regexp.QuoteMeta(name) + ` *$`).MatchString(want) {
				b.t.Errorf("%q is not in the report for %q:\n%s", cells, options, want)
			}
		}
	}
	if compared == 0 {
		b.t.Errorf("no row to compare in %q", rows)
	}
}

// testRecordings compares each event's total with the one that perf reported.
func testRecordings(b browser) {
	for _, name := range []string{"callchains", "two-events"} {
		totals := regexp.MustCompile(`Event count \(approx.\): (\d+)`).FindAllSubmatch(testenv.ReadFile(b.t, testenv.Fixture(""), name+".report"), -1)
		b.openRecording(testenv.Fixture(name + ".data"))
		events := b.texts("#event option")
		if len(events) != len(totals) {
			b.t.Fatalf("%s: the events are %q; perf has %d", name, events, len(totals))
		}
		for i, total := range totals {
			want := "period " + string(total[1])
			if period, _ := strconv.ParseFloat(string(total[1]), 64); strings.Contains(events[i], "clock") {
				want = fmt.Sprintf("· %.3f s", period/1e9)
			}
			b.set("#event", "selectedIndex", i)
			if got := b.texts("#total")[0]; !strings.HasSuffix(strings.ReplaceAll(got, ",", ""), want) {
				b.t.Errorf("%s, event %d: %q; perf has %s", name, i, got, want)
			}
		}
	}
	b.set("#thread", "selectedIndex", 1)
	comm, _, _ := strings.Cut(b.texts("#thread :checked")[0], " (")
	if b.set("#event", "selectedIndex", 0); !strings.HasPrefix(b.texts("#thread :checked")[0], comm+" (") {
		b.t.Errorf("%s was dropped for %q", comm, b.texts("#thread :checked"))
	}
}

func testSpans(b browser) {
	options := b.openRecording(testenv.Fixture("callchains.data"))
	b.wantFiguresOf(0, options...)
	b.drag(0.5, 0.1)
	b.click("#compare")
	b.drag(0.6, 0.9)
	b.visit(evaluate[string](b, `location.href`))
	spans := b.texts("nav code")
	if len(spans) != 2 {
		b.t.Fatalf("the spans are %q", spans)
	}
	b.wantFiguresOf(0, append(options, strings.Fields(spans[0])...)...)
	b.wantFiguresOf(2, append(options, strings.Fields(spans[1])...)...)
}

// testWaits has a thread that runs for a second, and then waits for two.
func testWaits(b browser) {
	const second = 1e9
	f, err := os.Create(filepath.Join(b.t.TempDir(), "perf.data"))
	if err != nil {
		b.t.Fatal(err)
	}
	w, err := perfdata.NewWriter(f, &perfdata.Header{Events: []*perfdata.Event{{
		Name: "cpu-clock", Type: 1, IDs: []uint64{1}, Flags: perfdata.FlagSampleIDAll | perfdata.FlagContextSwitch,
		SampleFields: perfdata.SampleIP | perfdata.SampleTID | perfdata.SampleTime | perfdata.SamplePeriod,
	}}})
	if err != nil {
		b.t.Fatal(err)
	}
	for i := range uint64(100) {
		err = errors.Join(err, w.Write(&perfdata.Sample{Moment: perfdata.Moment{Time: second + i*second/100}, Mode: perfdata.ModeUser, PID: 1, TID: 1, IP: 1, Period: second / 100}))
	}
	if err = errors.Join(err, w.Write(&perfdata.Switch{Moment: perfdata.Moment{Time: 2 * second}, PID: 1, TID: 1, Out: true}),
		w.Write(&perfdata.Switch{Moment: perfdata.Moment{Time: 4 * second}, PID: 1, TID: 1}), w.Close(), f.Close()); err != nil {
		b.t.Fatal(err)
	}
	const waited, both = "0.500 s · 0.5 s to 1.5 s --off-cpu", "1.000 s · 0.5 s to 1.5 s --wall"
	b.openRecording(f.Name(), "--time", "+0.105,+0.3 +0.4,+0.5")
	b.drag(0, 0.999)
	b.want("nav code", "--time '+0.105,+0.3 +0.4,+0.5'")
	for view, want := range map[string]string{"--no-children": waited, "--off-cpu": waited, "--wall": both} {
		b.openRecording(f.Name(), view)
		b.visit(evaluate[string](b, `location.href`) + "#event=off-cpu&span=0.5,1.5")
		b.want("#total", want+" --time +0.5,+1.499999999")
		if !evaluate[bool](b, `(c => c.getContext("2d").getImageData(c.width * 0.8, 40, 1, 1).data.join() === "185,198,218,255")(document.querySelector("#timeline canvas"))`) {
			b.t.Errorf("%s: the wait isn't painted", view)
		}
	}
}

func testFilters(b browser) {
	options := b.openRecording(testenv.Fixture("callchains.data"), "--dsos", "workers", "--percentage", "relative")
	b.want(".filters code", "--dsos workers --percentage relative")
	b.wantFiguresOf(0, options...)
	if files := slices.Compact(b.texts("#rows .file")); !slices.Equal(files, []string{"workers"}) {
		b.t.Errorf("the table has functions of %q", files)
	}
	b.set("#filter", "value", "[workers]")
	b.want("#count", "0 functions")
}

// testCode compares a function's instructions with annotate's, for a span.
func testCode(b browser) {
	options := b.openRecording(testenv.Fixture("callchains.data"))
	b.drag(0.2, 0.8)
	b.click("#rows .row")
	listing := b.perfrep(slices.Concat([]string{"annotate", b.texts("#chosen")[0]}, options, strings.Fields(b.texts("nav code")[0]))...)
	sampled := 0
	for _, row := range b.texts("#assembly .code") {
		if m := regexp.MustCompile(`^([\d.]+)% \S* (\w+):`).FindStringSubmatch(row); m != nil {
			if sampled++; !regexp.MustCompile(` ` + m[1] + ` : +` + m[2] + `:`).MatchString(listing) {
				b.t.Errorf("%q is not in\n%s", row, listing)
			}
		}
	}
	if sampled == 0 {
		b.t.Errorf("no instruction has a share: %q", b.texts("#details"))
	}
}

func testNoStacks(b browser) {
	b.openRecording(testenv.Fixture("c.data"))
	b.do(chromedp.MouseClickXY(b.box(1, 0.01)))
	b.want("#calls section:not([hidden]) h2", "Functions")
	b.click("#rows .row")
	b.want("#calls section:not([hidden]) h2", "File")
}
