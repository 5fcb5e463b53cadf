package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/command"
	"github.com/perfrep/perfrep/internal/dev/testenv"
)

func TestHelpFits(t *testing.T) {
	for _, c := range command.Describe().Commands {
		short, all := reportText(t, c.Name, "--help"), reportText(t, "help", c.Name)
		if lines := strings.Count(short, "\n"); lines > 50 {
			t.Errorf("%s --help has %d lines", c.Name, lines)
		}
		if wide := regexp.MustCompile(`.{81,}`).FindString(short + all); wide != "" {
			t.Errorf("the help of %s is too wide in %q", c.Name, wide)
		}
		if c.Brief == "" {
			t.Errorf("%s has no brief", c.Name)
		}
		for _, name := range c.Common {
			if !regexp.MustCompile(`(?m)^  (-\w, |    )--(no-)?` + name + `\s`).MatchString(short) {
				t.Errorf("%s has no common option %s", c.Name, name)
			}
		}
	}
}

func TestManPage(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "perfrep.1"), []byte(reportText(t, "man")), 0o600); err != nil {
		t.Fatal(err)
	}
	testenv.Run(t, dir, "mandoc", "-Tlint", "-Wwarning", "perfrep.1")
	page := regexp.MustCompile(".\b").ReplaceAllString(testenv.Run(t, dir, "mandoc", "-Tascii", "perfrep.1"), "")
	page = strings.Join(strings.Fields(page), " ")
	for _, c := range command.Describe().Commands {
		parts := slices.Concat([]string{"PERFREP " + strings.ToUpper(c.Name)}, c.Examples)
		for o := range c.Options() {
			parts = append(parts, strings.TrimSpace(o.Name+" "+o.Value)+" "+o.Help)
		}
		for _, part := range parts {
			if !strings.Contains(page, part) {
				t.Errorf("the man page lacks %q", part)
			}
		}
	}
}

func TestCompletionsKnowEveryCommandAndOption(t *testing.T) {
	commands := reportText(t, "completion", "query", "")
	for _, c := range command.Describe().Commands {
		if !strings.Contains(commands, "\n"+c.Name+"\t") {
			t.Errorf("the command %s isn't offered", c.Name)
		}
		options := reportText(t, "completion", "query", c.Name, "--")
		for o := range c.Options() {
			if !strings.Contains(options, "\n--"+o.Name+"\t") && !strings.Contains(options, "\n--no-"+o.Name+"\t") {
				t.Errorf("%s --%s isn't offered", c.Name, o.Name)
			}
			for _, choice := range o.Choices {
				if !strings.Contains(reportText(t, "completion", "query", c.Name, "--"+o.Name+"="), "\n"+choice+"\t") {
					t.Errorf("%s --%s=%s isn't offered", c.Name, o.Name, choice)
				}
			}
		}
	}
}
