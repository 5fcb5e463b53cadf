// Package stackcmd is perfrep stack.
package stackcmd

import (
	"errors"
	"fmt"
	"math"
	"path"
	"strconv"
	"strings"

	"github.com/perfrep/perfrep/demangle"
	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/command/flags"
	"github.com/perfrep/perfrep/internal/command/input"
	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/live"
	"github.com/perfrep/perfrep/unwind"
)

// Command is perfrep stack.
type Command struct {
	search                  dso.Search
	maxFrames               int
	style                   demangle.Style
	inline, lines, demangle bool
}

// A threadStack is what was learned of one thread.
type threadStack struct {
	tid    int
	name   string
	frames []live.Frame
	end    unwind.End
	exited bool
	err    error // why a thread that lives has no frames
}

// New returns the command with its defaults.
func New() *Command {
	return &Command{search: input.DefaultSearch(), maxFrames: 4096, inline: true, demangle: true}
}

// Describe returns the option table.
func (s *Command) Describe() *cli.Command {
	return &cli.Command{
		Name:     "stack",
		Brief:    "print the stacks of a running process's threads",
		Summary:  "Print the stack of each thread of a running process.",
		Operands: "PID",
		Sections: []cli.Section{
			{Title: "Frames", Options: []cli.Option{
				cli.Var("max-stack", "N", "keep the innermost N addresses of each stack (4096)", &s.maxFrames, parsePositive),
				cli.Bool("inline", "leave out the frames of inlined functions", &s.inline),
				cli.Bool("l,lines", "show each frame's source file and line", &s.lines),
				flags.Names(&s.style),
				flags.Demangle(&s.demangle),
			}},
			{Title: "Finding files", Options: input.BinaryOptions(&s.search)},
		},
		Examples: []string{"perfrep stack 4242", "perfrep stack --lines --max-stack 20 $(pidof app)"},
	}
}

func parsePositive(text string) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > math.MaxInt32 {
		return 0, fmt.Errorf("%q is not a number from 1 to %d", text, math.MaxInt32)
	}
	return n, nil
}

// Run carries out the command.
func (s *Command) Run(c *console.Console, operands []string) (console.Status, error) {
	if len(operands) != 1 {
		return console.NoResult, errors.New("stack takes one process ID: perfrep stack PID")
	}
	pid, err := parsePositive(operands[0])
	if err != nil {
		return console.NoResult, fmt.Errorf("process ID: %w", err)
	}
	if err := input.CheckSearch(s.search); err != nil {
		return console.NoResult, err
	}
	stacks, err := s.takeStacks(pid)
	if err != nil {
		return console.NoResult, fmt.Errorf("process %d: %w", pid, err)
	}
	result, texts := console.Done, make([]string, len(stacks))
	for i, stack := range stacks {
		if texts[i] = s.threadText(stack); stack.err != nil {
			c.Say("warning: no stack of thread %d: %v", stack.tid, stack.err)
			result = console.Damaged
		}
	}
	return result, c.Print(strings.Join(texts, "\n"))
}

func (s *Command) threadText(stack threadStack) string {
	var text strings.Builder
	line := func(format string, args ...any) {
		text.WriteString(printable.String(fmt.Sprintf(format, args...)) + "\n")
	}
	line("Thread %d (%s)", stack.tid, stack.name)
	for i, f := range stack.frames {
		line("#%-3d 0x%016x %s", i, uint64(f.PC), s.frameText(f))
	}
	switch {
	case stack.exited:
		line("     no stack: it has exited")
	case stack.err != nil:
		line("     no stack: %v", stack.err)
	case stack.end != unwind.Complete:
		line("     the stack ends early: %s", s.whyEarly(stack.end))
	}
	return text.String()
}

func (s *Command) frameText(f live.Frame) string {
	text := f.Symbol
	switch {
	case text == "" && f.Path == "":
		return "[unknown]"
	case text == "":
		return fmt.Sprintf("[unknown] in %s+%#x", path.Base(f.Path), uint64(f.Offset))
	case s.demangle && !f.Plain:
		text = demangle.Name(text, s.style)
	}
	if f.Inlined {
		text += " (inlined)"
	} else if f.Path != "" {
		text += " in " + path.Base(f.Path)
	}
	if s.lines && f.Line > 0 {
		text += fmt.Sprintf(" at %s:%d", f.Source, f.Line)
	}
	return text
}

func (s *Command) whyEarly(end unwind.End) string {
	switch end {
	case unwind.Limit:
		return fmt.Sprintf("it is deeper than --max-stack %d", s.maxFrames)
	case unwind.Unreadable:
		return "the next frame's memory can't be read"
	case unwind.MissingFile:
		return "the last frame's file can't be read"
	case unwind.NoRules:
		return "the last frame's code has neither unwind tables nor a frame pointer"
	}
	return "the stack or its unwind tables make no sense"
}
