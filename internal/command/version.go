package command

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
	"time"

	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/command/console"
)

// versionCommand is perfrep version.
type versionCommand struct{}

func (versionCommand) Describe() *cli.Command {
	return &cli.Command{
		Name:    "version",
		Brief:   "print the version",
		Summary: "Print the version, and what it was built from and for.",
	}
}

func (versionCommand) Run(c *console.Console, operands []string) (console.Status, error) {
	if err := refuseOperands(operands); err != nil {
		return console.NoResult, err
	}
	return console.Done, c.Print(fmt.Sprintf("%s %s\n", console.Program, thisBuild()))
}

// A build is what Go stamped into the binary.
type build struct {
	version   string
	commit    string    // empty without a stamp of version control
	committed time.Time // zero likewise
}

func thisBuild() build {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		info = new(debug.BuildInfo)
	}
	return newBuild(info)
}

func newBuild(info *debug.BuildInfo) build {
	b := build{version: info.Main.Version}
	if b.version == "" || b.version == "(devel)" {
		b.version = "devel"
	}
	stamps := make(map[string]string)
	for _, s := range info.Settings {
		stamps[s.Key] = s.Value
	}
	b.commit = fmt.Sprintf("%.12s", stamps["vcs.revision"])
	b.committed, _ = time.Parse(time.RFC3339, stamps["vcs.time"])
	if stamps["vcs.modified"] == "true" && !strings.HasSuffix(b.version, "dirty") {
		b.version += "+dirty"
	}
	return b
}

func (b build) String() string {
	facts := fmt.Sprintf("%s, %s/%s", runtime.Version(), runtime.GOOS, runtime.GOARCH)
	if b.commit != "" && !strings.Contains(b.version, b.commit) { // a pseudo-version has it
		facts = "commit " + b.commit + ", " + facts
	}
	return b.version + " (" + facts + ")"
}
