// Perfrep turns Linux perf.data recordings into reports.
//
// Usage:
//
//	perfrep [report] [OPTION...] [TEXT]
//	perfrep COMMAND [OPTION...]
//
// It takes the options of perf report. perfrep --help lists the common ones,
// and the other commands.
package main

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/perfrep/perfrep/internal/command"
	"github.com/perfrep/perfrep/internal/command/console"
)

func main() {
	signal.Ignore(syscall.SIGPIPE) // a closed pipe becomes EPIPE, which Run forgives
	delayFirstCollection()
	c := &console.Console{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	stopProfile := startCPUProfile(c)
	result := command.Run(c, os.Args[1:])
	stopProfile()
	os.Exit(int(result))
}
