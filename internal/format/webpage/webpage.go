// Package webpage writes a profile as one HTML file that needs no network: a
// flame graph beside a table of functions.
package webpage

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html"
	"io"
	"io/fs"
	"strings"

	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/report"
)

// A Page is what to show. Any of its text may come from an untrusted file.
type Page struct {
	Title    string
	Facts    []Fact
	Warnings []string // each may have several lines
	Stacks   *report.Stacks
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
func Write(w io.Writer, p *Page) error {
	script, err := joinScripts()
	if err != nil {
		return err
	}
	data, err := encode(p)
	if err != nil {
		return err
	}
	// Only the title is in the markup. All other text is in the data, where no byte means anything to HTML.
	_, err = strings.NewReplacer(
		"{{policy}}", "default-src 'none'; base-uri 'none'; form-action 'none'; script-src "+digest(script)+"; style-src "+digest(style),
		"{{title}}", html.EscapeString(printable.String(p.Title)),
		"{{style}}", style,
		"{{script}}", script,
		"{{data}}", base64.StdEncoding.EncodeToString(data),
	).WriteString(w, skeleton)
	return err
}

// joinScripts makes one module of the scripts. Their order doesn't matter,
// since nothing runs before the document has loaded.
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
		joined.Write(text)
	}
	return joined.String(), nil
}

// digest names an inline element in a Content-Security-Policy. A browser hashes
// it without the carriage returns that a checkout on Windows may have added.
func digest(content string) string {
	sum := sha256.Sum256([]byte(strings.ReplaceAll(content, "\r\n", "\n")))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
