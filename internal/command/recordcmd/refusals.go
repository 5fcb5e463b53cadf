package recordcmd

import "strings"

// lacking are the refused options that count when an abbreviation is matched.
// Adding one could make an abbreviation ambiguous that a released version accepts.
var lacking = []string{"a,all-cpus", "C,cpu", "u,uid", "G,cgroup", "b,branch-any", "d,data"}

// instead says what to use for each option of perf record that is refused.
func instead() map[string]string {
	advice := map[string]string{}
	for text, options := range map[string]string{
		"name the processes with -p, adding --children; for the whole system, use perf record, whose files perfrep reads": "a,all-cpus",

		"record with --sample-cpu, and give the report --cpu":            "C,cpu",
		`use -p "$(pgrep -d, -u USER)"`:                                  "u,uid",
		`use -p "$(cat /sys/fs/cgroup/NAME/cgroup.procs)"`:               "G,cgroup",
		"add :u to the event, as in -e cpu-clock:u":                      "all-user user-callchains",
		"add :k to the event, as in -e cpu-clock:k":                      "all-kernel kernel-callchains",
		"put the events in braces, as in -e '{cpu-clock,faults}'":        "group",
		"use -t, which samples only the named threads":                   "per-thread",
		"record without it, and give the report --sort tid":              "s,stat",
		"use -D for set times, or attach with -p when it is time":        "control",
		"enlarge the buffers with -m if samples are lost":                "r,realtime aio threads affinity mmap-flush no-buffering",
		"limit the time with a command such as sleep 10, or use -z":      "max-size",
		"use --off-cpu, which records every switch and times every wait": "switch-events off-cpu-thresh",
		"name the file with -o":                                          "timestamp-filename",
		"give it to the report":                                          "vmlinux",
		"set DEBUGINFOD_URLS for the report":                             "debuginfod",
		"record without it, and keep the files with perfrep archive":     "kcore",
		"leave it out: this is recorded whenever it is needed":           "T,timestamp P,period R,raw-samples sample-identifier timestamp-boundary buildid-mmap buildid-all",

		"leave it out: it changes nothing that perfrep does": "B,no-buildid v,verbose no-bpf-event exclude-perf proc-map-timeout num-thread-synthesize synth tail-synthesize",

		"use perf record, whose files perfrep reads": "b,branch-any j,branch-filter d,data W,weight I,intr-regs n,no-samples S,snapshot user-regs " +
			"phys-data data-page-size code-page-size data-mmap sample-mem-info transaction running-time filter setup-filter aux-sample overwrite " +
			"switch-output switch-output-event switch-max-files namespaces all-cgroups latency dry-run",
	} {
		for names := range strings.FieldsSeq(options) {
			advice[names] = text
		}
	}
	return advice
}
