package diff

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/perfrep/perfrep/internal/gate/verdict"
	"github.com/perfrep/perfrep/report"
)

// A lineChange is the mean cost of one line in each side's runs. A side that lacks the line has the number 0.
type lineChange struct {
	file    string // empty for the code that has no known line
	numbers [2]int
	costs   [2]float64
	text    string
}

func (l lineChange) added() float64 { return l.costs[Head] - l.costs[Base] }

// compareLines returns the lines of the rows that regressed, by key, if every run has lines.
func (c *comparison) compareLines(e event, q query, compared *Event) map[string][]lineChange {
	if slices.ContainsFunc(c.runs, func(r *run) bool { return r.lines == nil }) || !slices.Contains(c.Keys, report.Symbol) {
		return nil
	}
	costs := map[string]*[2]map[sourceLine]float64{}
	for _, row := range compared.Rows {
		if row.Outcome == verdict.Regressed {
			costs[row.Key] = &[2]map[sourceLine]float64{{}, {}}
		}
	}
	sets := make([][]sample, 2)
	for i, r := range c.runs {
		sets[c.sideOf(i)] = append(sets[c.sideOf(i)], e.in(i).only(r.lines)...)
	}
	byLine := *c
	byLine.Report.FullSourcePath = true
	sums, _ := byLine.sumRows(sets, query{keys: append(slices.Clip(c.Keys), report.SourceLine), filter: q.filter}) // the filters are known to match
	wholes := c.sideWholes(e)
	for side, rows := range sums {
		for key, w := range rows {
			cut := strings.LastIndex(key, keySeparator)
			if row := costs[key[:cut]]; row != nil {
				row[side][c.lineNamed(Side(side), key[cut+1:])] += c.meanCost(compared.Unit, Side(side), w, wholes[side])
			}
		}
	}
	changes := map[string][]lineChange{}
	for key, row := range costs {
		if lines := c.pairLines(*row); slices.ContainsFunc(lines, func(l lineChange) bool { return l.file != "" }) {
			changes[key] = lines
		}
	}
	return changes
}

// lineNamed reads a value of [report.SourceLine]. It returns the zero value for one that names no line.
func (c *comparison) lineNamed(side Side, name string) sourceLine {
	colon := strings.LastIndexByte(name, ':')
	number, _ := strconv.Atoi(name[colon+1:])
	if line := (sourceLine{name[:max(colon, 0)], number}); c.code[side][line].operations != "" {
		return line
	}
	return sourceLine{}
}

// pairLines finds each of a function's lines in the other build, where an edit may have moved it.
func (c *comparison) pairLines(costs [2]map[sourceLine]float64) (changes []lineChange) {
	files := map[string]*[2][]sourceLine{} // by the end of the path, since the builds may be in different folders
	parts := max(partsToTellApart(costs[Base]), partsToTellApart(costs[Head]))
	for side := range costs {
		for _, line := range c.linesAround(Side(side), costs[side]) {
			name := lastParts(line.path, parts)
			files[name] = cmp.Or(files[name], new([2][]sourceLine))
			files[name][side] = append(files[name][side], line)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		lines := files[name]
		isSame := func(b, h int) bool {
			return c.code[Base][lines[Base][b]].isLike(c.code[Head][lines[Head][h]])
		}
		for _, pair := range align(len(lines[Base]), len(lines[Head]), isSame) {
			change := lineChange{file: name}
			for side, i := range pair {
				if i >= 0 {
					line := lines[side][i]
					change.numbers[side], change.costs[side], change.text = line.number, costs[side][line], c.code[side][line].text
				}
			}
			changes = append(changes, change)
		}
	}
	return append(changes, lineChange{costs: [2]float64{costs[Base][sourceLine{}], costs[Head][sourceLine{}]}})
}

// partsToTellApart returns how many of their paths' last parts it takes to tell the lines' files apart.
func partsToTellApart(costs map[sourceLine]float64) int {
	for parts := 1; ; parts++ {
		paths, ends := map[string]bool{}, map[string]bool{}
		for line := range costs {
			paths[line.path], ends[lastParts(line.path, parts)] = true, true
		}
		if len(ends) == len(paths) {
			return parts
		}
	}
}

func lastParts(path string, count int) string {
	parts := strings.Split(path, "/")
	return strings.Join(parts[max(len(parts)-count, 0):], "/")
}

// linesAround returns, in order, the lines that have a cost and those with code that are near one.
func (c *comparison) linesAround(side Side, costs map[sourceLine]float64) []sourceLine {
	const near = 5
	lines := map[sourceLine]bool{}
	for line := range costs {
		for n := line.number - near; n <= line.number+near; n++ {
			if other := (sourceLine{line.path, n}); c.code[side][other].operations != "" {
				lines[other] = true
			}
		}
	}
	return slices.SortedFunc(maps.Keys(lines), func(a, b sourceLine) int { return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(a.number, b.number)) })
}

// align pairs the indexes of two lists by their longest common subsequence, with -1 for an item that
// has no partner. Where equally many items lie between two pairs, they are taken to have been edited, and are paired too.
func align(bases, heads int, isSame func(base, head int) bool) (pairs [][2]int) {
	common := make([][]int32, bases+1) // the length of that subsequence, from each b and h on
	for b := bases; b >= 0; b-- {
		common[b] = make([]int32, heads+1)
		for h := heads - 1; h >= 0 && b < bases; h-- {
			if common[b][h] = max(common[b+1][h], common[b][h+1]); isSame(b, h) {
				common[b][h] = common[b+1][h+1] + 1
			}
		}
	}
	var done [2]int
	takeUpTo := func(b, h int) {
		for edited := b-done[Base] == h-done[Head]; edited && done[Base] < b; done = [2]int{done[Base] + 1, done[Head] + 1} {
			pairs = append(pairs, done)
		}
		for ; done[Base] < b; done[Base]++ {
			pairs = append(pairs, [2]int{done[Base], -1})
		}
		for ; done[Head] < h; done[Head]++ {
			pairs = append(pairs, [2]int{-1, done[Head]})
		}
	}
	for b, h := 0, 0; b < bases && h < heads; {
		switch {
		case isSame(b, h):
			takeUpTo(b, h)
			b, h = b+1, h+1
			takeUpTo(b, h)
		case common[b+1][h] >= common[b][h+1]:
			b++
		default:
			h++
		}
	}
	takeUpTo(bases, heads)
	return pairs
}
