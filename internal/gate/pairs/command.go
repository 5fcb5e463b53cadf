package pairs

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// A Command is a program with its arguments.
type Command struct {
	Text string   // as the user wrote it
	Env  []string // NAME=value, on top of our own environment
	Args []string // the program first
}

// ParseCommand splits and expands a simple command as a shell would. It refuses
// what would need a shell at run time, whose cost the user should choose to measure.
func ParseCommand(text string) (Command, error) {
	call, err := parseSimpleCommand(text)
	if err != nil {
		return Command{}, err
	}
	c := Command{Text: text}
	if err := c.expand(call); err != nil {
		return Command{}, fmt.Errorf("can't expand %q: %w", text, err)
	}
	if len(c.Args) == 0 {
		return Command{}, fmt.Errorf("%q names no program to run", text)
	}
	return c, nil
}

func parseSimpleCommand(text string) (*syntax.CallExpr, error) {
	file, err := syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).Parse(strings.NewReader(text), "")
	if err != nil {
		return nil, fmt.Errorf("%q is not a command as sh would read it: %w", text, err)
	}
	if len(file.Stmts) == 0 {
		return &syntax.CallExpr{}, nil
	}
	if what := shellSyntax(file); what != "" {
		return nil, fmt.Errorf("%q has %s, which needs a shell: wrap the command in sh -c '...'", text, what)
	}
	return file.Stmts[0].Cmd.(*syntax.CallExpr), nil
}

// shellSyntax names what makes a script more than one simple command, if anything does.
func shellSyntax(file *syntax.File) string {
	first := file.Stmts[0]
	switch {
	case len(file.Stmts) > 1:
		return "several commands"
	case len(first.Redirs) > 0:
		return "a redirection"
	case first.Background:
		return `"&"`
	case first.Negated:
		return `"!"`
	}
	for node := range syntax.Preorder(first.Cmd) {
		switch node := node.(type) {
		case *syntax.CallExpr:
		case *syntax.CmdSubst:
			return "a command substitution"
		case *syntax.BinaryCmd:
			return fmt.Sprintf("%q", node.Op)
		case syntax.Command:
			return "a compound command"
		}
	}
	return ""
}

// expand follows the shell's order: an assignment sees those before it, and the arguments see none.
func (c *Command) expand(call *syntax.CallExpr) (err error) {
	env := os.Environ()
	if dir, err := os.Getwd(); err == nil {
		env = append(env, "PWD="+dir)
	}
	c.Args, err = expand.Fields(&expand.Config{Env: expand.ListEnviron(env...), ReadDir2: os.ReadDir}, call.Args...)
	if err != nil {
		return err
	}
	for _, assign := range call.Assigns {
		value, err := expandValue(&expand.Config{Env: expand.ListEnviron(slices.Concat(env, c.Env)...)}, assign.Value)
		if err != nil {
			return err
		}
		c.Env = append(c.Env, assign.Name.Value+"="+value)
	}
	return nil
}

// expandValue also expands a tilde after a colon, as in PATH=/bin:~/bin, which the library doesn't.
func expandValue(config *expand.Config, value *syntax.Word) (string, error) {
	if value == nil {
		return "", nil
	}
	words := []*syntax.Word{{}}
	for _, part := range value.Parts {
		last := words[len(words)-1]
		unquoted, ok := part.(*syntax.Lit)
		if !ok || strings.Contains(unquoted.Value, `\:`) {
			last.Parts = append(last.Parts, part)
			continue
		}
		texts := strings.Split(unquoted.Value, ":")
		last.Parts = append(last.Parts, &syntax.Lit{Value: texts[0]})
		for _, text := range texts[1:] {
			words = append(words, &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: text}}})
		}
	}
	texts := make([]string, len(words))
	for i, word := range words {
		var err error
		if texts[i], err = expand.Literal(config, word); err != nil {
			return "", err
		}
	}
	return strings.Join(texts, ":"), nil
}

// lookPath finds the program, by the command's own PATH if it sets one.
func (c *Command) lookPath() (string, error) {
	name, folders := c.Args[0], os.Getenv("PATH")
	if strings.Contains(name, "/") {
		path, err := exec.LookPath(name)
		if pathErr, ok := errors.AsType[*os.PathError](err); ok {
			err = pathErr.Err
		} else if err != nil {
			err = errors.Unwrap(err)
		}
		return path, err
	}
	for _, variable := range c.Env {
		if value, ok := strings.CutPrefix(variable, "PATH="); ok {
			folders = value
		}
	}
	for _, folder := range filepath.SplitList(folders) {
		if path, err := exec.LookPath(cmp.Or(folder, ".") + "/" + name); err == nil {
			return path, nil
		}
	}
	return "", exec.ErrNotFound
}
