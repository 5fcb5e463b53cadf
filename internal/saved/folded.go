package saved

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// A stack is a line of folded stacks.
type stack struct {
	line   int
	frames string // outermost first, with ; between
	weight string
}

func (s stack) root() string {
	root, _, _ := strings.Cut(s.frames, ";")
	return root
}

func (s stack) isDeep() bool { return strings.Contains(s.frames, ";") }

var (
	foldedWeight = pattern(`^\d+([.,]\d+)?%?$`)
	// prose is words, as a log has them, and none of the marks of a function's name.
	prose = pattern(`^[^<(]*[^<(,] [^<(]*$`)
)

func weightLast(line string) (frames, weight string) {
	i := strings.LastIndexAny(line, " \t")
	return strings.TrimSpace(line[:i+1]), line[i+1:]
}

// weightFirst is the order of perf report -g folded.
func weightFirst(line string) (frames, weight string) {
	weight, frames, _ = strings.Cut(line, " ")
	return strings.TrimSpace(frames), weight
}

func readFolded(doc *document) (*Input, error) {
	stacks, others := findStacks(doc.lines, weightLast)
	if reversed, rest := findStacks(doc.lines, weightFirst); len(reversed) > len(stacks) {
		stacks, others = reversed, rest
	}
	stacks, err := withoutLog(doc, stacks, others)
	if err != nil {
		return nil, err
	}
	weights, uncounted, err := weighStacks(stacks)
	if err != nil {
		return nil, err
	}
	b := newBuilder("folded stacks", doc)
	b.Uncounted = uncounted
	b.addField(report.Symbol)
	byFile := rootsAreFiles(stacks)
	if byFile {
		b.addField(report.DSO)
	}
	var total report.Weight
	thread := b.thread(nowhere)
	for i, s := range stacks {
		if strings.Count(s.frames, ";") >= maxDepth {
			return nil, lineError(s.line, "the stack has more than %d frames, the limit for a saved run", maxDepth)
		}
		if w := weights[i]; w.Period > 0 {
			sample := profile.Sample{Thread: thread, CPU: -1, Count: w.Samples, Period: w.Period}
			sample.Frame, sample.Stack = b.stack(s.frames, byFile)
			b.Profile.Samples = append(b.Profile.Samples, sample)
			total.Samples, total.Period = total.Samples+w.Samples, total.Period+w.Period
		}
	}
	b.addEvent("", total)
	return b.finish(), nil
}

// findStacks returns the lines that could be stacks, and the indexes of the
// rest, apart from blank lines and comments.
func findStacks(lines []string, split func(string) (frames, weight string)) (stacks []stack, others []int) {
	for i, line := range lines {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		if frames, weight := split(line); frames != "" && foldedWeight().MatchString(weight) {
			stacks = append(stacks, stack{i, frames, weight})
		} else {
			others = append(others, i)
		}
	}
	return stacks, others
}

// withoutLog drops the lines of a log that happen to end in a number, and makes
// sure that none of the other lines is a damaged stack.
func withoutLog(doc *document, stacks []stack, others []int) ([]stack, error) {
	roots := make(map[string]bool)
	first, last, deep := -1, -1, 0
	for _, s := range stacks {
		if s.isDeep() {
			if deep++; deep == 1 {
				first = s.line
			}
			roots[s.root()], last = true, s.line
		}
	}
	isProse := func(s stack) bool { return !s.isDeep() && !roots[s.frames] && prose().MatchString(s.frames) }
	if deep == 0 {
		if len(stacks) == 0 || len(others) > 0 || !slices.ContainsFunc(stacks, func(s stack) bool { return !isProse(s) }) {
			return nil, ErrUnknown
		}
		return stacks, nil
	}
	if deep < 3 && len(others) > 10*deep { // some other text, with a stray semicolon
		return nil, ErrUnknown
	}
	for _, i := range others {
		line := strings.TrimSpace(doc.lines[i])
		root, _, isDeep := strings.Cut(line, ";")
		switch {
		case doc.unended && i == len(doc.lines)-1 && i == last+1 && (isDeep || !strings.Contains(line, " ")):
			return nil, lineError(i, "the last stack has no weight: the file is cut short")
		case isDeep && (roots[root] || i > first && !strings.Contains(line, "; ")):
			return nil, lineError(i, "the stack has no weight, or one that is not a plain number")
		}
	}
	if i := slices.IndexFunc(stacks, isProse); i >= 0 && len(others) == 0 && (stacks[i].line < first || stacks[i].line > last) {
		return nil, lineError(stacks[i].line, "%q could be a stack or a line of a log: remove it, or put # before it", doc.lines[stacks[i].line])
	}
	if len(others) > 0 {
		stacks = slices.DeleteFunc(stacks, isProse)
	}
	return stacks, nil
}

// groupedDigits is what could be thousands, with either separator.
var groupedDigits = pattern(`^[1-9]\d{0,2}[.,]\d{3}$`)

func weighStacks(stacks []stack) (weights []report.Weight, uncounted, err error) {
	if !slices.ContainsFunc(stacks, func(s stack) bool { _, n := weightLast(s.frames); return !s.isDeep() || !isDigits(n) || n == s.frames }) {
		return nil, nil, lineError(stacks[0].line, "each stack has two weights, as for a differential flame graph: give each run as a file of its own")
	}
	fractional := slices.IndexFunc(stacks, func(s stack) bool { return !isDigits(s.weight) })
	amounts := make([]uint64, len(stacks))
	var sum uint64
	for i, s := range stacks {
		var ok bool
		if fractional < 0 {
			amounts[i], ok = parseCount(s.weight)
		} else {
			amounts[i], ok = parseMillionths(s.weight)
		}
		if sum += amounts[i]; !ok || sum < amounts[i] {
			return nil, nil, lineError(s.line, "the weight %s is too large", s.weight)
		}
	}
	if !slices.ContainsFunc(stacks, func(s stack) bool { return !isDigits(s.weight) && !groupedDigits().MatchString(s.weight) }) &&
		fractional >= 0 && slices.ContainsFunc(stacks, func(s stack) bool { return isDigits(s.weight) }) {
		s := stacks[fractional]
		return nil, nil, lineError(s.line, "the weight %s could be a fraction or thousands: write it without a separator", s.weight)
	}
	period, counted := samplePeriod(amounts)
	switch {
	case fractional >= 0:
		s := stacks[fractional]
		counted, uncounted = false, lineError(s.line, "the weight %s is not a number of samples: %w", s.weight, errFoldCounts)
	case !counted:
		uncounted = errors.New("its weights look like periods that vary, which hide the number of samples: " + errFoldCounts.Error())
	}
	weights = make([]report.Weight, len(stacks))
	for i, amount := range amounts {
		weights[i].Period = amount
		if counted {
			weights[i].Samples = amount / period
		}
	}
	return weights, uncounted, nil
}

var errFoldCounts = errors.New("fold the stacks by sample count, or save the run with --format json")

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func parseCount(text string) (uint64, bool) {
	n, err := strconv.ParseUint(text, 10, 64)
	return n, err == nil
}

// parseMillionths reads a decimal number or a percentage.
func parseMillionths(text string) (uint64, bool) {
	x, err := strconv.ParseFloat(strings.Replace(strings.TrimSuffix(text, "%"), ",", ".", 1), 64)
	return uint64(math.Round(x * 1e6)), err == nil && x >= 0 && x < 1e12
}

// samplePeriod works out what one sample weighs, given amounts that are either
// counts or sums of periods. It fails if the periods vary. If it errs, it gives
// a multiple of the period, and so too few samples.
func samplePeriod(amounts []uint64) (period uint64, ok bool) {
	const (
		shortestTick = 10_000 // in nanoseconds, of the kernel's sampling timer
		noAccident   = 10     // so many counts don't share a divisor by chance
		longTail     = 50     // among so many stacks, a quarter are rare
		rare         = 20
		plausible    = 20_000 // samples in a middling stack
	)
	sorted := slices.DeleteFunc(slices.Sorted(slices.Values(amounts)), func(n uint64) bool { return n == 0 })
	if len(sorted) == 0 {
		return 1, true
	}
	for _, n := range sorted {
		for n != 0 {
			period, n = n, period%n
		}
	}
	if period < shortestTick && len(sorted) < noAccident {
		period = 1
	}
	if len(sorted) >= longTail {
		return period, sorted[len(sorted)/4]/period <= rare
	}
	return period, sorted[len(sorted)/2]/period <= plausible
}

// rootsAreFiles reports whether the stacks are a flat profile written as "file;function".
func rootsAreFiles(stacks []stack) bool {
	return !slices.ContainsFunc(stacks, func(s stack) bool { return strings.Count(s.frames, ";") != 1 }) &&
		slices.ContainsFunc(stacks, func(s stack) bool { return s.root() != unknownName && looksLikeFile(s.root()) })
}

var fileName = pattern(`^(\[[\w.-]+\]|\[JIT\] tid \d+|/.*|\S*\.so(\.[\d.]+)?)$`)

func looksLikeFile(name string) bool { return fileName().MatchString(name) }

// stack returns the function that was running, and the frames, innermost first.
func (b *builder) stack(frames string, byFile bool) (own profile.FrameID, ids []profile.FrameID) {
	names, file := strings.Split(frames, ";"), ""
	if byFile {
		names, file = names[1:], names[0]
	}
	found := false
	for i, name := range slices.Backward(names) {
		c := foldedCode(name, file)
		c.inlined = c.inlined && i > 0
		ids = append(ids, b.frame(c))
		if !found && !c.inlined {
			own, found = ids[len(ids)-1], true
		}
	}
	return own, ids
}

// foldedCode reads a frame, with the marks of stackcollapse-perf, inferno and async-profiler.
func foldedCode(name, file string) code {
	if strings.Contains(name, `\x`) { // as we write what would break a line
		name = strings.NewReplacer(`\x3b`, ";", `\x20`, " ").Replace(name)
	}
	c := code{dso: file, symbol: name, level: '.'}
	if file == kernelName {
		c.level = 'k'
	}
	if n := len(name) - len("_[k]"); n > 0 && name[n:n+2] == "_[" && name[n+3] == ']' {
		switch name[n+2] {
		case 'k':
			c.symbol, c.level = name[:n], 'k'
		case 'i':
			c.symbol, c.inlined = name[:n], true
		case 'j', '0', '1': // compiled at run time, interpreted, or compiled quickly
			c.symbol = name[:n]
		}
	}
	// Code without a name goes by its file's, in brackets.
	if inner, ok := strings.CutPrefix(c.symbol, "["); ok && strings.HasSuffix(inner, "]") && !strings.Contains(inner, " ") {
		if inner = strings.TrimSuffix(inner, "]"); c.symbol == kernelName || inner == "vdso" || inner == "unknown" {
			inner = c.symbol
		}
		c.dso, c.symbol = cmp.Or(file, inner), ""
	}
	return c
}
