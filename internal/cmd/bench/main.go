// Bench takes the figures of docs/performance.md. Run it in the checkout:
//
//	go run ./internal/cmd/bench growth [-runs N] [-only REGEX] [-binary FILE] [-keep DIR]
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
	if len(args) > 0 {
		switch args[0] {
		case "growth":
			return growth(args[1:])
		case launcherCommand:
			return launch(args[1:])
		}
	}
	return errors.New("usage: bench growth [OPTION...]")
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
