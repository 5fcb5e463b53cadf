// Bench takes the figures of docs/performance.md. Run it in the checkout:
//
//	go run ./internal/dev/bench race [-perf PROGRAM] [-samply PROGRAM] [-dir DIR] [-scale FACTOR] [-runs N] [-timeout TIME] [-binary FILE] [CASE...]
//	go run ./internal/dev/bench tenfold [the options of race] [CASE...]
//	go run ./internal/dev/bench growth [-runs N] [-only REGEX] [-binary FILE] [-keep DIR]
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	usage := errors.New("usage: bench race|tenfold|growth [OPTION...]")
	if len(args) == 0 {
		return usage
	}
	switch name, args := args[0], args[1:]; {
	case name == "race":
		return race(os.Stdout, args)
	case name == "tenfold":
		return tenfold(os.Stdout, args)
	case name == "growth":
		return growth(args)
	// The rest are for the copies of this program that those start.
	case name == launcherCommand && len(args) > 2:
		return launch(args[0], args[1], args[2:])
	case name == repeatCommand && len(args) > 1:
		return repeat(args[0], args[1:])
	case name == walkCommand && len(args) == 1:
		_, err := walk(args[0])
		return err
	}
	return usage
}

// build compiles perfrep into a folder, and returns its path.
func build(dir string) (string, error) {
	path := filepath.Join(dir, "perfrep.exe") // Windows needs the suffix, and no other system minds
	cmd := exec.Command("go", "build", "-o", path, "github.com/perfrep/perfrep/cmd/perfrep")
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("building perfrep: %w", err)
	}
	return path, nil
}
