package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/cli"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// input holds the options that say what to read, for any command that reads a recording.
type input struct {
	given  []string // the values of -i
	path   string
	search dso.Search
	cpus   []int
	times  cli.Times
	twice  bool // the recording will be read again, even if it is a stream

	source *source // set by open, unless there are several

	several *several       // nil for one recording
	shared  *profile.Cache // while several are read
}

const defaultInput = "perf.data"

func newInput() input {
	return input{path: defaultInput, search: dso.Search{
		CacheDir: os.Getenv("PERF_BUILDID_DIR"), DebuginfodURLs: strings.Fields(os.Getenv("DEBUGINFOD_URLS")),
	}}
}

func (in *input) options() []cli.Option {
	return in.optionsWith("the recording or archive, or - for standard input (perf.data)")
}

// severalOptions is options, for a command that calls takeRecordings.
func (in *input) severalOptions() []cli.Option {
	return in.optionsWith("a recording, archive, folder or glob, or -; repeat to merge (perf.data)")
}

func (in *input) optionsWith(help string) []cli.Option {
	path := cli.Func("i,input", "FILE", help, func(value string) error {
		in.given = append(in.given, value)
		return nil
	})
	return append([]cli.Option{path}, in.searchOptions()...)
}

// searchOptions returns the options that say where the recorded files are.
func (in *input) searchOptions() []cli.Option {
	return []cli.Option{
		cli.Func("symfs", "DIR[,flat]", "find binaries under DIR; with flat, by base name", in.setSymFS),
		cli.Func("binary-path", "DIR", "also find binaries anywhere under DIR, by build ID; repeatable", in.addBinaryPath),
		cli.String("kallsyms", "FILE", "name the kernel from a copy of /proc/kallsyms", &in.search.Kallsyms),
		cli.String("k,vmlinux", "FILE", "name the kernel from its ELF file", &in.search.VMLinux),
	}
}

// dropOptions returns the options that leave samples out of all totals.
func (in *input) dropOptions() []cli.Option {
	return []cli.Option{
		cli.Var("C,cpu", "CPUS", "count only these CPUs, such as 0,2-3", &in.cpus, cli.CPUs),
		cli.Var("time", "SPANS", "count only START,STOP seconds, 10%/2 or 0%-10%", &in.times, cli.ParseTimes),
	}
}

func (in *input) setSymFS(value string) error {
	dir, flat := strings.CutSuffix(value, ",flat")
	if !flat {
		dir = strings.TrimSuffix(dir, ",hierarchy")
	}
	in.search.SymFS, in.search.Flat = dir, flat
	return nil
}

func (in *input) addBinaryPath(dir string) error {
	in.search.BinaryPaths = append(in.search.BinaryPaths, dir)
	return nil
}

// name returns what messages call the recording.
func (in *input) name() string {
	if in.several != nil {
		return fmt.Sprintf("%d recordings", len(in.paths()))
	}
	if in.path == "-" {
		return "standard input"
	}
	return in.path
}

// explain adds the recording's name to an error that lacks it.
func (in *input) explain(err error) error {
	if err == nil || strings.Contains(err.Error(), in.name()+": ") {
		return err
	}
	return fmt.Errorf("%s: %w", in.name(), err)
}

func (in *input) open(c *console) (r *perfdata.Reader, err error) {
	if in.several != nil {
		return in.openSeveral(c)
	}
	if err := in.openSource(in.path, c.stdin); err != nil {
		return nil, err
	}
	return in.source.reader, nil
}

// close frees what open has opened.
func (in *input) close() {
	if in.several == nil {
		in.source.close()
		return
	}
	for _, s := range in.several.streams {
		s.close()
	}
}

// infos lists the files and folders that are read, which no output may replace.
func (in *input) infos(c *console) (infos []fs.FileInfo) {
	add := func(info fs.FileInfo, err error) {
		if err == nil {
			infos = append(infos, info)
		}
	}
	if stdin, ok := c.stdin.(*os.File); ok && slices.Contains(in.paths(), "-") {
		add(stdin.Stat())
	}
	paths := []string{in.search.Kallsyms, in.search.VMLinux}
	for _, path := range in.paths() {
		paths = append(paths, membersOf(path)...)
	}
	for _, path := range paths {
		add(os.Stat(path))
	}
	return infos
}

// membersOf returns path, and the files that are part of the recording there.
func membersOf(path string) []string {
	if path == "-" {
		return nil
	}
	paths, dir := []string{path}, path
	if filepath.Base(path) == "data" && !isFolder(path) { // it stands for its folder
		dir = filepath.Dir(path)
	}
	for _, folder := range []string{dir, filepath.Join(dir, "kcore_dir")} {
		entries, _ := os.ReadDir(folder) // a file has none
		for _, entry := range entries {
			name := entry.Name()
			number, numbered := strings.CutPrefix(name, "data.")
			if folder != dir || name == "data" || numbered && strings.Trim(number, "0123456789") == "" || filepath.Ext(name) == ".data" {
				paths = append(paths, filepath.Join(folder, name))
			}
		}
	}
	return paths
}

// read returns the profile that opts describes, and warns of any damage.
func (in *input) read(c *console, r *perfdata.Reader, opts profile.Options) (*profile.Profile, status, error) {
	if in.several != nil {
		return in.readSeveral(c, opts)
	}
	return in.readAnd(c, r, opts, func(*profile.Profile, files) error { return nil })
}

// readAnd is like read, and calls use while the recorded files can still be found.
func (in *input) readAnd(c *console, r *perfdata.Reader, opts profile.Options, use func(*profile.Profile, files) error) (*profile.Profile, status, error) {
	if err := in.checkSearch(); err != nil {
		return nil, statusNoResult, err
	}
	h := r.Header()
	hasCPU := func(e *perfdata.Event) bool { return e.SampleFields&perfdata.SampleCPU != 0 }
	if len(in.cpus) > 0 && !slices.ContainsFunc(h.Events, hasCPU) {
		return nil, statusNoResult, errors.New("--cpu: the samples don't say their CPU: record with --sample-cpu")
	}
	times, err := in.timeRanges(h)
	if err != nil {
		return nil, statusNoResult, fmt.Errorf("--time: %w", err)
	}
	found, release, err := in.source.files()
	if err != nil {
		return nil, statusNoResult, err
	}
	defer release()
	opts.CPUs, opts.Times, opts.Cache = in.cpus, times, in.shared
	p, err := found.read(r, opts)
	if err != nil {
		return nil, statusNoResult, in.explain(err)
	}
	if in.source.damage != nil {
		p.Damage = slices.Insert(p.Damage, 0, in.source.damage)
	}
	err = use(p, found)
	return p, in.sayFlaws(c, r, p), err
}

// sayFlaws tells what was left unread, and returns the status that this calls for.
func (in *input) sayFlaws(c *console, r *perfdata.Reader, p *profile.Profile) status {
	for _, note := range r.Notes() {
		c.say("note: %s: %s", in.name(), note)
	}
	if len(p.Damage) == 0 {
		return statusDone
	}
	for _, damage := range p.Damage {
		c.say("warning: %v", in.explain(damage))
	}
	return statusDamaged
}

// timeRanges settles --time. Percentages need the times of the first and last
// samples, which cost a pass over the recording where its header lacks them.
func (in *input) timeRanges(h *perfdata.Header) ([]profile.TimeRange, error) {
	if !in.times.IsRelative() || h.FirstSample < h.LastSample {
		return in.times.Ranges(h.FirstSample, h.LastSample), nil
	}
	first, last, err := sampleSpan(in.source.reopen)
	return in.times.Ranges(first, last), err
}

func sampleSpan(open func() (*perfdata.Reader, error)) (first, last uint64, err error) {
	r, err := open()
	if err != nil {
		return 0, 0, err
	}
	defer r.Close()
	first = math.MaxUint64
	for {
		record, err := r.Next()
		switch {
		case errors.Is(err, io.EOF) && last == 0:
			return 0, 0, errors.New("no sample says its time")
		case errors.Is(err, io.EOF):
			return first, last, nil
		case err != nil:
			return 0, 0, err
		}
		if s, ok := record.(*perfdata.Sample); ok && s.Time != 0 {
			first, last = min(first, s.Time), max(last, s.Time)
		}
	}
}

// checkSearch refuses a mistyped path, which would otherwise only cost the names.
func (in *input) checkSearch() error {
	for _, given := range []struct{ option, path string }{
		{"symfs", in.search.SymFS}, {"kallsyms", in.search.Kallsyms}, {"vmlinux", in.search.VMLinux},
	} {
		if given.path == "" {
			continue
		}
		if _, err := os.Stat(given.path); err != nil {
			return fmt.Errorf("--%s: %w", given.option, err)
		}
	}
	return nil
}

// takeOperand settles the input of a command that reads one recording, which -i or an operand names.
func (in *input) takeOperand(operands []string) error {
	operands = slices.Concat(in.given, operands)
	if len(operands) > 1 {
		return fmt.Errorf("unexpected argument %q: only one recording may be given", operands[1])
	}
	if len(operands) == 1 {
		in.path = operands[0]
	}
	return nil
}
