package saved

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/perfrep/perfrep/demangle"
	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/number/capped"
	"github.com/perfrep/perfrep/internal/number/intern"
	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

const (
	unknownName = "[unknown]"
	kernelName  = "[kernel.kallsyms]"
)

// A builder makes an Input of rows or stacks.
type builder struct {
	Input
	inclusive   []profile.Sample
	hasChildren bool
	names       nameBudget

	labelIDs  intern.Table[string]
	labelSets [][]report.Label

	threads map[profile.Thread]*profile.Thread
	files   map[string]*dso.File
	frames  map[frameKeys]profile.FrameID
}

// newBuilder takes the size of the input, in bytes.
func newBuilder(kind string, size int) *builder {
	return &builder{
		Input:   Input{Kind: kind, Profile: &profile.Profile{Header: &perfdata.Header{}}},
		names:   newNameBudget(size),
		threads: make(map[profile.Thread]*profile.Thread),
		files:   make(map[string]*dso.File),
		frames:  make(map[frameKeys]profile.FrameID),
	}
}

func (b *builder) addEvent(name string, total report.Weight) int {
	h := b.Profile.Header
	h.Events = append(h.Events, &perfdata.Event{Name: unescape(name)})
	b.Totals = append(b.Totals, total)
	return len(h.Events) - 1
}

func (b *builder) addField(f report.Field) {
	b.hasChildren = b.hasChildren || f == report.Children
	if f.IsKey() && !slices.Contains(b.Keys, f) {
		b.Keys = append(b.Keys, f)
	}
}

func (b *builder) addRow(event int, at rowKeys, w report.Weight) error {
	if err := b.names.spend(&at); err != nil {
		return err
	}
	s := profile.Sample{Event: event, Thread: b.thread(at), CPU: at.cpu, Labels: b.labelSet(at.labels), Frame: b.frame(at.frameKeys), Count: w.Samples, Period: w.Period}
	if w.Samples > 0 || w.Period > 0 {
		b.Profile.Samples = append(b.Profile.Samples, s)
	}
	if total := b.Totals[event]; w.Children > 0 && total.Period > 0 {
		s.Period, s.Count = w.Children, max(w.Samples, capped.FromFloat(float64(w.Children)*float64(total.Samples)/float64(total.Period)))
		b.inclusive = append(b.inclusive, s)
	}
	return nil
}

func (b *builder) finish() *Input {
	slices.Sort(b.Keys)
	b.finishLabels()
	slices.Sort(b.Profile.Comms)
	b.Profile.Comms = slices.Compact(b.Profile.Comms)
	if b.hasChildren {
		b.Inclusive = new(*b.Profile)
		b.Inclusive.Samples = b.inclusive
	}
	return new(b.Input)
}

func (b *builder) thread(at rowKeys) *profile.Thread {
	comm := unescape(cmp.Or(at.comm, at.thread.Name, at.process.Name))
	t := profile.Thread{
		Comm: comm, LastComm: cmp.Or(unescape(at.thread.Name), comm),
		TID: at.thread.ID, PID: at.process.ID, ProcessComm: unescape(at.process.Name),
	}
	if b.threads[t] == nil {
		b.threads[t] = new(t)
		b.Profile.Comms = append(b.Profile.Comms, comm)
	}
	return b.threads[t]
}

func (b *builder) frame(c frameKeys) profile.FrameID {
	if id, ok := b.frames[c]; ok {
		return id
	}
	f := profile.Frame{File: b.file(unescape(c.dso), c.level), Mode: modeOf(c.level), Inlined: c.inlined, Source: unescape(c.srcfile)}
	if address, ok := parseAddress(c.symbol); ok {
		f.Offset, f.Address = address, address
	} else if !standsForFile(c) {
		f.Symbol, f.Address = unescape(c.symbol), c.offset
		f.Plain = demangle.Name(f.Symbol, demangle.Default) == f.Symbol
	}
	if i := strings.LastIndexByte(c.srcline, ':'); i > 0 {
		if line, err := strconv.ParseInt(c.srcline[i+1:], 10, 32); err == nil {
			f.Source, f.Line = unescape(c.srcline[:i]), int(line)
		}
	}
	// A run outlives its input, so its names must not keep whole lines in memory.
	f.Symbol, f.Source = strings.Clone(f.Symbol), strings.Clone(f.Source)
	id := profile.FrameID(len(b.Profile.Frames))
	b.Profile.Frames, b.frames[c] = append(b.Profile.Frames, f), id
	return id
}

// running returns the innermost frame that isn't inlined. The outermost never is.
func (b *builder) running(stack []profile.FrameID) profile.FrameID {
	return stack[slices.IndexFunc(stack, func(id profile.FrameID) bool { return !b.Profile.Frames[id].Inlined })]
}

// standsForFile reports whether the symbol is the name that all of a file's unnamed code gets.
func standsForFile(c frameKeys) bool {
	return c.symbol == unknownName || c.symbol == "["+path.Base(c.dso)+"]" || c.symbol == c.dso && strings.HasPrefix(c.dso, "[")
}

// parseAddress reads what stands in for a missing name. C prints zero without its 0x.
func parseAddress(symbol string) (dso.Offset, bool) {
	digits, prefixed := strings.CutPrefix(symbol, "0x")
	if !prefixed && strings.Trim(symbol, "0") != "" {
		return 0, false
	}
	address, err := strconv.ParseUint(digits, 16, 64)
	return dso.Offset(address), err == nil
}

func modeOf(level byte) perfdata.CPUMode {
	switch level {
	case 'k':
		return perfdata.ModeKernel
	case 'u':
		return perfdata.ModeGuestUser
	case 'g':
		return perfdata.ModeGuestKernel
	case 'H':
		return perfdata.ModeHypervisor
	default:
		return perfdata.ModeUser
	}
}

func (b *builder) file(name string, level byte) *dso.File {
	if name == "" || name == unknownName {
		return nil
	}
	if b.files[name] == nil {
		b.files[name] = newFile(strings.Clone(name), level)
		b.Profile.Files = append(b.Profile.Files, b.files[name])
	}
	return b.files[name]
}

var perfMap = pattern(`^perf-(\d+)\.map$`)

// newFile takes a short name, or the path that --verbose shows.
func newFile(name string, level byte) *dso.File {
	f := &dso.File{Path: name, Name: name}
	isPath := strings.HasPrefix(name, "/") && name != "//anon"
	if isPath {
		f.Name = path.Base(name)
	}
	module, _, isModule := strings.Cut(f.Name, ".ko")
	switch pid := perfMap().FindStringSubmatch(f.Name); {
	case pid != nil:
		f.Kind, f.Name = dso.JIT, "[JIT] tid "+pid[1]
	case strings.HasPrefix(name, "[JIT] "):
		f.Kind = dso.JIT
	case name == "[vdso]":
		f.Kind = dso.VDSO
	case level == 'k' && isModule:
		f.Kind, f.Name = dso.Module, "["+strings.ReplaceAll(module, "-", "_")+"]"
	case name == kernelName || name == "[kernel.vmlinux]" || level == 'k' && isPath:
		f.Kind, f.Name = dso.Kernel, kernelName
	case level == 'k':
		f.Kind = dso.Module
	}
	return f
}

var escapedByte = pattern(`\\x[0-9a-f]{2}`)

// unescape is the inverse of [printable.String].
func unescape(name string) string {
	if !strings.Contains(name, `\x`) {
		return name
	}
	raw := escapedByte().ReplaceAllStringFunc(name, func(escape string) string {
		n, _ := strconv.ParseUint(escape[2:], 16, 8)
		return string([]byte{byte(n)})
	})
	if printable.String(raw) != name { // the backslash is the name's own
		return name
	}
	return raw
}
