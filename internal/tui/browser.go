// Package tui is the terminal browser: a report's rows with their call graphs,
// a flame graph, and annotated functions.
//
// Each view has a file for its state and keys, and one that draws it. Only the
// terminal*.go files know that the screen is a real terminal.
package tui

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/gdamore/tcell/v2"

	"github.com/perfrep/perfrep/internal/annotate"
	"github.com/perfrep/perfrep/internal/annotate/listing"
	"github.com/perfrep/perfrep/internal/tui/sums"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// Options says what a browser starts with.
type Options struct {
	// Title names the input.
	Title string
	// Report has the columns, the order and the filter. Its hierarchy and groups are ignored.
	Report report.Options
	// Stacks says that the samples have call chains, and Children that callers start with rows.
	Stacks, Children bool
	// NoStacks tells a user who asks for call graphs why there are none.
	NoStacks string
	// Warnings, unless nil, is called in the background once the first screen is up.
	Warnings func() []string

	Annotator *annotate.Annotator
	// Listing is how annotations start out.
	Listing listing.Options
	// AnnotateFirst opens the first row's function at once.
	AnnotateFirst bool
}

// A Browser holds the views, and what they share.
type Browser struct {
	options   Options
	sums      *sums.Profile
	selection sums.Selection
	zooms     []*sums.Zoom // those of the selection that are on, the latest last

	views    []view // the last is on the screen
	prompt   *prompt
	message  string // shown until the next key
	warnings []string
	usesVi   bool // j has been pressed
	buttons  tcell.ButtonMask
	area     area

	waiting  *wait
	toldSkid bool
	// allSamples is what annotations count, unless the selection leaves out threads.
	allSamples func() *annotate.Selection

	finished chan func() // what background jobs leave to do
}

// A view fills the screen between the title and the status line.
type view interface {
	// press reports whether the view knows the key.
	press(key string) bool
	// click takes a position in the view's area.
	click(x, y int)
	draw(c canvas)
	title() string
	hints() string
}

// An area is the size of the view, in cells.
type area struct{ width, height int }

// New returns a browser of a profile that was read with [Needs].
func New(p *profile.Profile, opts Options) (*Browser, error) {
	s, err := sums.New(p, opts.Report)
	if err != nil {
		return nil, err
	}
	b := &Browser{options: opts, sums: s, finished: make(chan func(), 16), area: area{80, 22}}
	b.selection = sums.Selection{Event: s.Events[0], Children: opts.Children, Relative: opts.Report.Relative}
	b.allSamples = sync.OnceValue(func() *annotate.Selection { return opts.Annotator.Select(nil) })
	b.open(newRowsView(b))
	return b, nil
}

// Needs returns what a profile must tell apart for all the views.
func Needs(opts report.Options) profile.Options {
	needs := opts.StackProfileOptions()
	needs.ByThread, needs.ByAddress = true, true
	needs.Branches = cmp.Or(needs.Branches, profile.CountBranches)
	return needs
}

func (b *Browser) top() view   { return b.views[len(b.views)-1] }
func (b *Browser) open(v view) { b.views = append(b.views, v) }
func (b *Browser) back()       { b.views = b.views[:len(b.views)-1] }
func (b *Browser) done() bool  { return len(b.views) == 0 }

func (b *Browser) say(format string, args ...any) { b.message = fmt.Sprintf(format, args...) }

// pressShared handles the keys that a view has left alone.
func (b *Browser) pressShared(key string) {
	switch key {
	case "q", "Esc":
		b.back()
	case "?", "F1":
		b.open(newPage(b, "Keys", helpLines))
	case "w":
		if len(b.warnings) == 0 {
			b.say("There are no warnings.")
			return
		}
		b.open(newPage(b, "Warnings", b.warnings))
	default:
		b.say("%s does nothing here. ? lists the keys.", key)
	}
}

// pressEvent handles the keys that change the event.
func (b *Browser) pressEvent(key string) bool {
	step, ok := map[string]int{"Tab": 1, "Backtab": -1}[key]
	if !ok {
		return false
	}
	events := b.sums.Events
	if len(events) == 1 {
		b.say("No other event has samples.")
	}
	b.selection.Event = events[(slices.Index(events, b.selection.Event)+step+len(events))%len(events)]
	return true
}
