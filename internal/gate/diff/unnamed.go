package diff

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/report"
)

// A nameCoverage is the rows of one file in one run, with their shares of the run.
type nameCoverage struct {
	named       map[string]float64
	namedShare  float64
	unnamed     float64
	unnamedRows []string
}

// nameCoverages returns a run's naming by file. Where rows don't tell their file, all is under "".
func (c *comparison) nameCoverages(rc *runCosts) map[string]nameCoverage {
	files := map[string]nameCoverage{}
	for key := range rc.all {
		file, named := c.classify(key)
		share := rc.share(key)
		n, known := files[file]
		if !known {
			n.named = map[string]float64{}
		}
		if named {
			n.named[key], n.namedShare = share, n.namedShare+share
		} else {
			n.unnamed, n.unnamedRows = n.unnamed+share, append(n.unnamedRows, key)
		}
		files[file] = n
	}
	return files
}

// classify returns a row's file, and whether its code has a name.
func (c *comparison) classify(key string) (file string, named bool) {
	named = true
	for i, name := range splitKey(key, len(c.Keys)) {
		switch c.Keys[i] {
		case report.DSO:
			file = name
		case report.Symbol, report.SymbolOffset, report.SourceFile:
			named = named && !isFilePlaceholder(name)
		case report.SourceLine:
			named = named && strings.Contains(name, ":") && !strings.Contains(name, "+") && !isFilePlaceholder(name)
		}
	}
	return file, named
}

// isFilePlaceholder reports whether a name is that of all the unnamed code in a file, as "[libc.so]" is.
func isFilePlaceholder(name string) bool {
	return name == "" || strings.HasPrefix(name, "[") && strings.HasSuffix(name, "]")
}

// incomparableRows returns the rows that can't be compared if n lacks names that
// other has. The sign of that is that n has more unnamed code, and also lacks
// functions of a similar total size.
func (n nameCoverage) incomparableRows(other nameCoverage) []string {
	const alike = 4
	surplus := n.unnamed - other.unnamed
	if surplus < max(noticeableShare, n.unnamed/alike) {
		return nil
	}
	rows, absent := slices.Concat(n.unnamedRows, other.unnamedRows), 0.0
	for key, share := range other.named {
		if _, ok := n.named[key]; !ok {
			rows, absent = append(rows, key), absent+share
		}
	}
	if absent < max(noticeableShare, surplus/alike) {
		return nil
	}
	return rows
}

// excludeUnnamed keeps the functions that one run has no names for from
// passing as new or vanished in the others.
func (c *comparison) excludeUnnamed(costs []*runCosts) {
	groups := costs
	if c.allowsShortRuns() { // in a short run, chance alone hides functions
		groups = []*runCosts{sumCosts("the base", costs[:c.bases]), sumCosts("the head", costs[c.bases:])}
	}
	files := map[string][]nameCoverage{} // each by group
	for i, rc := range groups {
		for file, n := range c.nameCoverages(rc) {
			if files[file] == nil {
				files[file] = make([]nameCoverage, len(groups))
			}
			files[file][i] = n
		}
	}
	doubted := false
	for _, file := range slices.Sorted(maps.Keys(files)) {
		unknown := map[string]bool{}
		var nameless []string
		bestNamed := slices.MaxFunc(files[file], func(a, b nameCoverage) int { return cmp.Compare(a.namedShare, b.namedShare) })
		for i, n := range files[file] {
			for _, key := range n.incomparableRows(bestNamed) {
				unknown[key], nameless = true, slices.Compact(append(nameless, groups[i].run.name))
			}
		}
		if together, _ := c.exclude(costs, unknown); together >= noticeableShare {
			c.doubt("Other runs have names%s that are missing in %s, so those rows can't be compared.", inFile(file), listRuns(nameless))
			doubted = true
		} else if len(nameless) == 0 && !c.Children && files[file][len(groups)-1].unnamed > 0.5 {
			c.note("Most samples are in code without names%s, which can only be compared as a whole.", inFile(file))
		}
	}
	if doubted {
		c.doubt("A recording needs the very binaries that ran: give --binary-path a folder with them, " +
			"or keep each run by perfrep archive, or as JSON, before you rebuild.")
	}
}

// sumCosts returns the rows of several runs as those of one.
func sumCosts(name string, costs []*runCosts) *runCosts {
	sum := &runCosts{run: &run{name: name}, all: rows{}}
	for _, rc := range costs {
		add(&sum.whole, rc.whole)
		for key, w := range rc.all {
			add(&w, sum.all[key])
			sum.all[key] = w
		}
	}
	return sum
}

func inFile(file string) string {
	if file == "" {
		return ""
	}
	return " in " + file
}
