package main

import "time"

// A raceCase is a recording, and the reports to make of it.
type raceCase struct {
	name     string
	needs    []string      // programs, beyond go, sh and the core utilities
	prepare  string        // a shell command that runs first
	work     []string      // the command to record
	duration time.Duration // for which to repeat it at scale 1; if 0, it runs once
	sampling string        // options of perf record
	reports  []raceReport
}

// A raceReport is a row of the table.
type raceReport struct {
	options string // PROGRAM stands for the first program in the recording
	samply  bool   // like samply, it reads all that the samples hold
}

var (
	buildStd    = []string{"go", "build", "-a", "std"}
	compileRust = []string{"rustc", "-O", "-g", "--emit", "obj", "words.rs"}
)

// Commands run in the folder of recordings, which has a copy of programs/.
var raceCases = []raceCase{
	{
		name:    "small",
		prepare: `ln -sfn "$(go env GOROOT)" goroot`,
		work:    []string{"goroot/bin/gofmt", "-l", "goroot/src/net"}, sampling: "-F 4000",
		reports: []raceReport{{samply: true}, {options: "--dsos PROGRAM"}},
	},
	{
		name: "flat",
		work: buildStd, duration: 30 * time.Second, sampling: "-F 50000",
		reports: []raceReport{{samply: true}},
	},
	{
		name: "fp",
		work: buildStd, duration: 20 * time.Second, sampling: "-F 20000 -g",
		reports: []raceReport{{options: "--no-children -g none"}, {options: "-g none", samply: true}, {options: "--no-inline"}},
	},
	{
		name: "procs",
		work: []string{"sh", "-c", "ls -l /usr | sort | cut -c 1-10 | uniq -c"}, duration: 8 * time.Second, sampling: "-F 20000 -g",
		reports: []raceReport{{options: "-g none", samply: true}},
	},
	{
		name: "dwarf", needs: []string{"rustc"},
		work: compileRust, duration: 10 * time.Second, sampling: "-F 1500 --call-graph dwarf,16384",
		reports: []raceReport{{options: "-g none --no-inline", samply: true}},
	},
	{
		name: "zstd", needs: []string{"rustc"},
		work: compileRust, duration: 10 * time.Second, sampling: "-F 1500 --call-graph dwarf,16384 -z",
		reports: []raceReport{{options: "-g none --no-inline", samply: true}},
	},
	{
		name: "inline", needs: []string{"rustc", "c++"},
		prepare: "rustc -O -g words.rs && c++ -std=c++17 -O2 -g -o routes routes.cc",
		work:    []string{"sh", "-c", "./words && ./routes"}, duration: 4 * time.Second, sampling: "-F 2000 --call-graph dwarf",
		reports: []raceReport{{options: "-g none --inline", samply: true}},
	},
}
