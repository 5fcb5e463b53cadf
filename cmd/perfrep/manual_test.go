package main

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/command"
	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/command/reportcmd"
	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// A manualPage is a Markdown file, named by its path in the checkout.
type manualPage struct{ name, text string }

func readManualPage(t *testing.T, name string) manualPage {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(testenv.Root(), name))
	if err != nil {
		t.Fatal(err)
	}
	return manualPage{name, string(text)}
}

func manualPages(t *testing.T) []manualPage {
	t.Helper()
	entries, err := os.ReadDir(filepath.Join(testenv.Root(), "docs"))
	if err != nil {
		t.Fatal(err)
	}
	pages := []manualPage{readManualPage(t, "README.md")}
	for _, e := range entries {
		if path.Ext(e.Name()) == ".md" {
			pages = append(pages, readManualPage(t, "docs/"+e.Name()))
		}
	}
	return pages
}

// A codeBlock is the text between two fences.
type codeBlock struct {
	line     int
	language string
	text     string
	notRun   string // the reason that a comment before it gives
}

var fenced = regexp.MustCompile("(?ms)(?:^<!-- not run: ([^\n]+) -->\n+)?^ *```(\\w*)\n(.*?)^ *```$")

func (p manualPage) blocks() (blocks []codeBlock) {
	for _, at := range fenced.FindAllStringSubmatchIndex(p.text, -1) {
		b := codeBlock{line: strings.Count(p.text[:at[6]], "\n"), language: p.text[at[4]:at[5]], text: p.text[at[6]:at[7]]}
		if at[2] >= 0 {
			b.notRun = p.text[at[2]:at[3]]
		}
		blocks = append(blocks, b)
	}
	return blocks
}

func (p manualPage) prose() string { return fenced.ReplaceAllString(p.text, "") }

var (
	markdownLink    = regexp.MustCompile(`\]\(([^):]+)\)`) // one with a colon is a URL
	markdownHeading = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor     = regexp.MustCompile(`[^\pL\pN _-]`)
	codeSpan        = regexp.MustCompile("`([^`]+)`")
)

// anchors returns the names that GitHub gives the page's headings.
func (p manualPage) anchors() (anchors []string) {
	for _, heading := range submatches(markdownHeading, p.prose()) {
		anchors = append(anchors, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading), ""), " ", "-"))
	}
	return anchors
}

// submatches returns the first group of each match.
func submatches(re *regexp.Regexp, text string) (groups []string) {
	for _, match := range re.FindAllStringSubmatch(text, -1) {
		groups = append(groups, match[1])
	}
	return groups
}

func TestManualLinksResolve(t *testing.T) {
	for _, page := range append(manualPages(t), readManualPage(t, "fixtures/README.md")) {
		for _, link := range submatches(markdownLink, codeSpan.ReplaceAllString(page.prose(), "code")) {
			file, anchor, _ := strings.Cut(link, "#")
			target := page.name
			if file != "" {
				target = path.Join(path.Dir(page.name), file)
			}
			if _, err := os.Stat(filepath.Join(testenv.Root(), target)); err != nil {
				t.Errorf("%s links to %s, which doesn't exist", page.name, link)
			} else if anchor != "" && !slices.Contains(readManualPage(t, target).anchors(), anchor) {
				t.Errorf("%s links to %s, which is no heading", page.name, link)
			}
		}
	}
}

func TestManualPagesAreInReadme(t *testing.T) {
	pages := manualPages(t)
	for _, page := range pages[1:] {
		if !strings.Contains(pages[0].text, "]("+page.name+") |") {
			t.Errorf("the README's table lacks %s", page.name)
		}
	}
}

var (
	// perfrepLine matches the arguments of a perfrep command, up to a pipe, a redirection or a comment.
	perfrepLine = regexp.MustCompile(`(?m)(?:^|[|;&($]|run:) *perfrep((?: +(?:'[^']*'|"[^"]*"|[^\s'"|;&<>#)]+)+)*)`)
	shellWord   = regexp.MustCompile(`(?:'[^']*'|"[^"]*"|[^\s'"]+)+`)
	expand      = strings.NewReplacer("$pid", "1", `'`, "", `"`, "")
)

// TestManualCommandsParse also covers the commands that aren't run: those of marked blocks, workflows and prose.
func TestManualCommandsParse(t *testing.T) {
	checked := 0
	for _, page := range manualPages(t) {
		code := submatches(codeSpan, page.prose())
		for _, b := range page.blocks() {
			code = append(code, strings.ReplaceAll(b.text, "\\\n", " "))
		}
		for _, line := range submatches(perfrepLine, strings.Join(code, "\n")) {
			args := shellWord.FindAllString(line, -1)
			for i := range args {
				args[i] = expand.Replace(args[i])
			}
			table, args := tableFor(args)
			if _, err := table.Parse(args); err != nil && !isRequest(err) && !namesOneOption(args, err) {
				t.Errorf("%s: perfrep%s: %v", page.name, line, err)
			}
			checked++
		}
	}
	if checked < 50 {
		t.Errorf("found only %d commands", checked)
	}
}

// tableFor returns the option table of the command that args start with, or else the report's, and its arguments.
func tableFor(args []string) (*cli.Command, []string) {
	for _, table := range command.Describe().Commands {
		if len(args) > 0 && table.Name == args[0] {
			return table, args[1:]
		}
	}
	return reportcmd.New().Describe(), args
}

// isRequest reports whether Parse stopped at an option that asks for information.
func isRequest(err error) bool {
	return errors.Is(err, cli.ErrHelp) || errors.Is(err, cli.ErrHelpAll) || errors.Is(err, cli.ErrVersion)
}

// namesOneOption reports whether the line only mentions an option, as "perfrep record -p" does.
func namesOneOption(args []string, err error) bool {
	return len(args) == 1 && strings.HasSuffix(err.Error(), "needs a value")
}
