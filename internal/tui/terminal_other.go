//go:build !unix

package tui

import "os"

func checkTerminal() error { return nil }

// catchStop and stopJob do nothing, since there is no job control.
func catchStop() (caught <-chan os.Signal, release func()) { return nil, func() {} }

func stopJob() {}
