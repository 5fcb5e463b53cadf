package command

import (
	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/command/console"
)

// Describe gathers all that the help, the man page and the completions tell.
func Describe() *cli.Program {
	p := &cli.Program{
		Name:        console.Program,
		Brief:       "turn Linux perf.data recordings into reports",
		Statuses:    exitStatuses(),
		Environment: environment(),
		SeeAlso:     []string{"perf", "perf-record", "perf-report"},
	}
	for _, cmd := range commands() {
		p.Commands = append(p.Commands, cmd.Describe())
	}
	p.Find("help").Choices = commandNames()
	return p
}

func exitStatuses() []cli.Term {
	return []cli.Term{
		{Name: "0", Meaning: "Done, or the reader of the output went away."},
		{Name: "1", Meaning: "diff found a regression, or a budget was exceeded."},
		{Name: "2", Meaning: "No result: bad usage, unreadable input, no samples, or a filter that names nothing."},
		{Name: "3", Meaning: "A result was printed, but from damaged input, or with missing names under --strict; or diff can't trust its runs."},
		{Name: "any", Meaning: "record ends with the status of the command that it ran."},
	}
}

func environment() []cli.Term {
	return []cli.Term{
		{Name: "DEBUGINFOD_URLS", Meaning: "Servers to ask for missing binaries and debug files. Without it, no network is used."},
		{Name: "DEBUGINFOD_CACHE_PATH", Meaning: "Where downloads are kept (debuginfod_client in $XDG_CACHE_HOME, or in ~/.cache)."},
		{Name: "DEBUGINFOD_TIMEOUT", Meaning: "The seconds that a server may take for 100 KB (90)."},
		{Name: "DEBUGINFOD_MAXTIME", Meaning: "The seconds that one download may take (no limit)."},
		{Name: "DEBUGINFOD_MAXSIZE", Meaning: "The bytes that one download may have (4 GiB)."},
		{Name: "DEBUGINFOD_HEADERS_FILE", Meaning: "A file of HTTP headers for every server, one to a line."},
		{Name: "DEBUGINFOD_RETRY_LIMIT", Meaning: "Further attempts after a failed download (2)."},
		{Name: "DEBUGINFOD_PROGRESS", Meaning: "If set, downloads show their progress on standard error."},
		{Name: "DEBUGINFOD_VERBOSE", Meaning: "If set, each request is shown on standard error."},
		{Name: "PERF_BUILDID_DIR", Meaning: "perf's build-ID cache (~/.debug)."},
		{Name: "PAGER", Meaning: "What shows output that is longer than the terminal (less). If it is empty, nothing does."},
		{Name: "NO_COLOR", Meaning: "Unless empty, turns colour off."},
		{Name: "TERM", Meaning: "If it is dumb, the terminal gets plain text."},
		{Name: "TMPDIR", Meaning: "Where temporary files go."},
		{Name: "GOMAXPROCS", Meaning: "The number of CPUs to use."},
		{Name: "GOGC, GOMEMLIMIT", Meaning: "As for any Go program. With neither, no garbage is collected until the heap reaches 96 MB."},
		{Name: "PERFREP_CPUPROFILE", Meaning: "A file to write a Go CPU profile of perfrep itself to."},
	}
}
