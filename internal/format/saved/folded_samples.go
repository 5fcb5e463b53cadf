package saved

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// A foldedBuilder makes a sample of each distinct stack.
type foldedBuilder struct {
	*builder
	table  *lineTable
	byFile bool // the roots are files, not frames

	// These save reading a name's marks each time that it occurs.
	ends    map[stackEnd]profile.FrameID
	middles []profile.FrameID // by part, plus one
}

// A stackEnd is a root or a leaf.
type stackEnd struct {
	name, file string
	outermost  bool
}

// A stackKey is equal for lines with the same frames.
type stackKey struct {
	root, leaf profile.FrameID
	middle     uint32 // unsplit if the leaf is the only frame
}

func buildFolded(doc *document, stacks iter.Seq[stack], weights *foldedWeights) (*Input, error) {
	b := foldedBuilder{
		builder: newBuilder("folded stacks", doc.size), table: &doc.table, byFile: rootsAreFiles(&doc.table, stacks),
		middles: make([]profile.FrameID, len(doc.table.parts.list)),
	}
	// A guess at their number saves growing the maps, which is much of the work for a small file.
	frames := min(len(doc.table.parts.list), 1<<12)
	b.frames, b.ends = make(map[frameKeys]profile.FrameID, frames), make(map[stackEnd]profile.FrameID, frames)
	b.Uncounted = weights.uncounted
	b.addField(report.Symbol)
	if b.byFile {
		b.addField(report.DSO)
	}
	keys, periods, err := b.merge(stacks, weights.amounts)
	if err != nil {
		return nil, err
	}
	var total report.Weight
	var parts []uint32
	thread := b.thread(noKeys)
	b.Profile.Samples = make([]profile.Sample, len(keys))
	for i, key := range keys {
		parts = b.table.appendMiddle(parts[:0], key.middle)
		s := profile.Sample{Thread: thread, CPU: -1, Period: periods[i], Stack: b.stack(key, parts)}
		s.Frame = b.running(s.Stack)
		if b.Uncounted == nil {
			s.Count = s.Period / weights.period
		}
		b.Profile.Samples[i] = s
		total.Samples, total.Period = total.Samples+s.Count, total.Period+s.Period
	}
	b.addEvent("", total)
	return b.finish(), nil
}

// merge returns the distinct stacks that weigh anything, and the sum of the amounts of each.
func (b *foldedBuilder) merge(stacks iter.Seq[stack], amounts []uint64) (keys []stackKey, sums []uint64, err error) {
	indexes := make(map[stackKey]uint32)
	for s := range stacks {
		const ends = 2
		// A part takes at least a byte, so only a long middle has to be counted.
		if s.isDeep() && len(b.table.middles.list[s.middle])+ends > maxDepth && len(b.table.appendMiddle(nil, s.middle))+ends > maxDepth {
			return nil, nil, lineError(s.line(), "the stack has more than %d frames, the limit for a saved run", maxDepth)
		}
		amount := amounts[0]
		if amounts = amounts[1:]; amount == 0 {
			continue
		}
		key := b.key(s)
		i, ok := indexes[key]
		if !ok {
			i = uint32(len(keys))
			indexes[key], keys, sums = i, append(keys, key), append(sums, 0)
		}
		sums[i] += amount
	}
	return keys, sums, nil
}

func (b *foldedBuilder) key(s stack) stackKey {
	switch {
	case b.byFile:
		return stackKey{leaf: b.end(stackEnd{s.leaf, s.root, true}), middle: unsplit}
	case !s.isDeep():
		return stackKey{leaf: b.end(stackEnd{s.leaf, "", true}), middle: unsplit}
	}
	return stackKey{leaf: b.end(stackEnd{s.leaf, "", false}), root: b.end(stackEnd{s.root, "", true}), middle: s.middle}
}

func (b *foldedBuilder) end(e stackEnd) profile.FrameID {
	id, ok := b.ends[e]
	if !ok {
		c := foldedKeys(e.name, e.file)
		c.inlined = c.inlined && !e.outermost
		id = b.frame(c)
		b.ends[e] = id
	}
	return id
}

// stack returns the frames, innermost first, given the parts of the key's middle.
func (b *foldedBuilder) stack(key stackKey, parts []uint32) []profile.FrameID {
	if key.middle == unsplit {
		return []profile.FrameID{key.leaf}
	}
	ids := append(make([]profile.FrameID, 0, len(parts)+2), key.leaf)
	for _, part := range slices.Backward(parts) {
		if b.middles[part] == 0 {
			b.middles[part] = b.frame(foldedKeys(b.table.parts.list[part], "")) + 1
		}
		ids = append(ids, b.middles[part]-1)
	}
	return append(ids, key.root)
}

// rootsAreFiles reports whether the stacks are a flat profile written as "file;function".
func rootsAreFiles(t *lineTable, stacks iter.Seq[stack]) bool {
	return every(stacks, func(s stack) bool { return s.isDeep() && t.middles.list[s.middle] == "" }) &&
		some(stacks, func(s stack) bool { return s.root != unknownName && looksLikeFile(s.root) })
}

var fileName = pattern(`^(\[[\w.-]+\]|\[JIT\] tid \d+|/.*|\S*\.so(\.[\d.]+)?)$`)

func looksLikeFile(name string) bool { return fileName().MatchString(name) }

// foldedKeys reads a frame, with the marks of stackcollapse-perf, inferno and async-profiler.
func foldedKeys(name, file string) frameKeys {
	if strings.Contains(name, `\x`) { // as we write what would break a line
		name = strings.NewReplacer(`\x3b`, ";", `\x20`, " ").Replace(name)
	}
	c := frameKeys{dso: file, symbol: name, level: '.'}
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
