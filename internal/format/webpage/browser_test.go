package webpage_test

import (
	"bytes"
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/internal/format/webpage"
)

const boxHeight = 19 // as in flame.js

// A browser is a headless Chromium with one tab.
type browser struct {
	t   *testing.T
	tab context.Context
}

func startBrowser(t *testing.T) browser {
	t.Helper()
	// chromedp turns the sandbox off only for root, who can't have one.
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testenv.Tool(t, "chromium")),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	limited, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	t.Cleanup(cancel)
	process, cancel := chromedp.NewExecAllocator(limited, options...)
	t.Cleanup(cancel)
	tab, cancel := chromedp.NewContext(process)
	t.Cleanup(cancel)
	b := browser{t, tab}
	b.do(chromedp.EmulateViewport(1280, 720))
	return b
}

// run runs a subtest in the same tab, since a start takes longer than a test.
func (b browser) run(name string, test func(browser)) {
	b.t.Run(name, func(t *testing.T) { test(browser{t, b.tab}) })
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.tab, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func evaluate[T any](b browser, format string, args ...any) T {
	b.t.Helper()
	value, err := chromedp.Run(b.tab, chromedp.Evaluate[T](fmt.Sprintf(format, args...)))
	if err != nil {
		b.t.Fatal(err)
	}
	return value
}

func render(t *testing.T, p *webpage.Page) []byte {
	t.Helper()
	var page bytes.Buffer
	summary, err := webpage.Summarize(p)
	if err == nil {
		err = summary.Write(&page)
	}
	if err != nil {
		t.Fatal(err)
	}
	return page.Bytes()
}

func (b browser) open(p *webpage.Page) {
	b.t.Helper()
	b.load(render(b.t, p))
}

func (b browser) load(page []byte) {
	b.t.Helper()
	path := filepath.Join(b.t.TempDir(), "page.html")
	if err := os.WriteFile(path, page, 0o600); err != nil {
		b.t.Fatal(err)
	}
	address := url.URL{Scheme: "file", Path: filepath.ToSlash(path)}
	b.visit(address.String())
}

// visit loads an address anew, as a colleague would.
func (b browser) visit(address string) {
	b.t.Helper()
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(address), chromedp.WaitReady("body[aria-busy=false]"))
}

// travel does what takes a step in the history, and waits for the page to follow.
func (b browser) travel(step func()) {
	b.t.Helper()
	evaluate[bool](b, `addEventListener("popstate", () => document.body.classList.add("moved"), {once: true}), document.body.classList.remove("moved"), true`)
	step()
	b.do(chromedp.WaitReady("body.moved"))
}

// drag drags over the time line, between two fractions of its width.
func (b browser) drag(from, to float64) {
	b.t.Helper()
	for _, step := range []struct {
		kind   input.DispatchMouseEventType
		across float64
	}{{"mousePressed", from}, {"mouseMoved", to}, {"mouseReleased", to}} {
		x, y := b.point(`[aria-label="Time line"]`, step.across, 25)
		if _, err := chromedp.Call(b.tab, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: step.kind, X: x, Y: y, Button: "left", ClickCount: 1}); err != nil {
			b.t.Fatal(err)
		}
	}
}

func (b browser) wantFocus(id string) {
	b.t.Helper()
	if got := evaluate[string](b, `document.activeElement.closest("[id]")?.id ?? ""`); got != id {
		b.t.Errorf("the focus is in %q, want %q", got, id)
	}
}

// texts returns the text of each element that a selector finds, with a space between a row's cells.
func (b browser) texts(selector string) []string {
	b.t.Helper()
	return evaluate[[]string](b, `[...document.querySelectorAll(%q)].map(e =>
		e.matches(".row, .code") ? [...e.children].map(cell => cell.textContent).join(" ") : e.textContent)`, selector)
}

func (b browser) want(selector string, want ...string) {
	b.t.Helper()
	if got := b.texts(selector); !slices.Equal(got, want) {
		b.t.Errorf("%s:\n got %q\nwant %q", selector, got, want)
	}
}

// point returns the place that is a fraction of the way across an element, and some pixels down.
func (b browser) point(selector string, across float64, down int) (x, y float64) {
	b.t.Helper()
	p := evaluate[[2]float64](b, `(r => [r.x + r.width * %v, r.y + %d])(document.querySelector(%q).getBoundingClientRect())`, across, down, selector)
	return p[0], p[1]
}

func (b browser) click(selector string) {
	b.t.Helper()
	b.do(chromedp.MouseClickXY(b.point(selector, 0.5, 10)))
}

// box returns a place in the flame graph.
func (b browser) box(depth int, across float64) (x, y float64) {
	b.t.Helper()

	return b.point("#flame canvas", across, depth*boxHeight+boxHeight/2)
}

// color returns what is painted at the top of a box, clear of its text.
func (b browser) color(depth int, across float64) string {
	b.t.Helper()
	return evaluate[string](b, `(c => c.getContext("2d").getImageData(c.width * %v, %d, 1, 1).data.join())(document.querySelector("#flame canvas"))`, across, depth*boxHeight+2)
}

func (b browser) press(keys string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys))
}

// set sets a control's property, as typing or picking would.
func (b browser) set(selector, property string, value any) {
	b.t.Helper()
	evaluate[bool](b, `(e => (e.%s = %#v, e.dispatchEvent(new Event("input")), e.dispatchEvent(new Event("change"))))(document.querySelector(%q))`,
		property, value, selector)
}

// shortcut presses a key with its text in one event, as a keyboard does. press
// sends the text apart, where the page can't prevent it.
func (b browser) shortcut(key string) {
	b.t.Helper()
	if _, err := chromedp.Call(b.tab, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: key, Text: key}); err != nil {
		b.t.Fatal(err)
	}
}
