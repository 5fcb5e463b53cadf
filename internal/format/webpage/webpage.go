// Package webpage writes a profile as one HTML file that needs no network: a time
// line, a flame graph, a table of functions, and the code of the hot ones.
package webpage

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html"
	"io"
	"io/fs"
	"strings"

	"github.com/perfrep/perfrep/internal/annotate"
	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/internal/waits"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// A Page is what to show. Any of its text may come from an untrusted file.
type Page struct {
	Title    string
	Facts    []Fact
	Warnings []string // each may have several lines
	Filters  []string // the options that hide anything, as they were typed

	Options   report.Options
	Slices    Slices // zero for a page without a time line
	ByLatency bool   // each period is divided by its parallelism
	Weighted  bool   // the periods are not in the events' own unit

	Profile   *profile.Profile    // read with [Page.Needs]
	Waits     *profile.Profile    // the same recording's, or nil
	Annotator *annotate.Annotator // of Profile; nil for a page without code
}

// Needs returns what the profiles must tell apart. One of wall-clock time must say which samples are waits.
func (p *Page) Needs(wall bool) profile.Options {
	needs := p.Options.StackProfileOptions()
	needs.ByThread, needs.ByAddress = true, true
	if p.Slices.Count > 0 {
		needs.Labels = append(needs.Labels, p.Slices.label())
	}
	if wall {
		needs.Labels = append(needs.Labels, profile.Label{Name: waits.StateLabel})
	}
	return needs
}

// A Fact is something known about the recording.
type Fact struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

var (
	//go:embed assets/page.html
	skeleton string
	//go:embed assets/page.css
	style string
	//go:embed assets/*.js
	scripts embed.FS
)

// Write writes the page. The same page always gives the same bytes.
func (all *Summary) Write(w io.Writer) error {
	script, err := joinScripts()
	if err != nil {
		return err
	}
	data, err := all.encode()
	if err != nil {
		return err
	}
	// Only the title is in the markup. All other text is in the data, where no byte means anything to HTML.
	_, err = strings.NewReplacer(
		"{{policy}}", "default-src 'none'; base-uri 'none'; form-action 'none'; script-src "+digest(script)+"; style-src "+digest(style),
		"{{title}}", html.EscapeString(printable.String(all.page.Title)),
		"{{style}}", style,
		"{{script}}", script,
		"{{data}}", base64.StdEncoding.EncodeToString(data),
	).WriteString(w, skeleton)
	return err
}

// Summarize sums a page's samples. It fails where a report would.
func Summarize(p *Page) (*Summary, error) {
	index, err := report.NewIndex(p.Profile, p.Options)
	if err != nil {
		return nil, err
	}
	all := &Summary{page: p, Unnamed: index.Unnamed()}
	if sampled := all.add(p.Profile, index); p.Annotator != nil {
		all.addListings(p.Profile.Frames, sampled, p.Annotator)
	}
	if p.Waits != nil {
		if index, err = report.NewIndex(p.Waits, p.Options); err == nil { // or else no wait passes the filter
			all.add(p.Waits, index)
		}
	}
	all.sort()
	return all, nil
}

// joinScripts makes one module of the scripts, by dropping their imports. Their order
// doesn't matter, since nothing runs before the document has loaded.
func joinScripts() (string, error) {
	names, err := fs.Glob(scripts, "assets/*.js")
	if err != nil {
		return "", err
	}
	var joined strings.Builder
	for _, name := range names {
		text, err := scripts.ReadFile(name)
		if err != nil {
			return "", err
		}
		for line := range strings.Lines(string(text)) {
			if !strings.HasPrefix(line, "import ") {
				joined.WriteString(line)
			}
		}
	}
	return joined.String(), nil
}

// digest names an inline element in a Content-Security-Policy. A browser hashes
// it without the carriage returns that a checkout on Windows may have added.
func digest(content string) string {
	sum := sha256.Sum256([]byte(strings.ReplaceAll(content, "\r\n", "\n")))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
