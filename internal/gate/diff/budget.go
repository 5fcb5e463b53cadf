package diff

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/report"
)

// A Budget limits the share of the head's rows whose symbol or file matches a glob.
type Budget struct {
	Glob    string
	Percent float64
	matches *regexp.Regexp
}

// NewBudget returns a budget of percent for the rows that match glob, which takes * and ?.
func NewBudget(glob string, percent float64) (Budget, error) {
	pattern := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(glob))
	matches, err := regexp.Compile("(?s)^" + pattern + "$")
	return Budget{glob, percent, matches}, err
}

// A BudgetUsage is how much of a budget the head used.
type BudgetUsage struct {
	Budget
	Event   string
	Used    float64 // percent, the mean over the head's runs
	Matched bool    // whether any row matches
}

// Exceeded reports whether more was used than allowed, by more than an error of rounding.
func (u BudgetUsage) Exceeded() bool { return u.Used > u.Percent+1e-9 }

func (r *Result) overBudget() (budgets int) {
	for _, u := range r.Budgets {
		if u.Exceeded() {
			budgets++
		}
	}
	return budgets
}

func (c *comparison) checkBudgets(e event) error {
	if len(c.Budgets) == 0 {
		return nil
	}
	head := c.runs[c.bases:]
	keys := commonKeys(head, defaultKeys...)
	if len(keys) == 0 {
		return fmt.Errorf("--budget needs the key dso or symbol, but the head's runs share only %s", joinKeys(c.Keys))
	}
	q := c.query(keys)
	all, _ := c.rows(e, q) // compareEvent has reported a filter that matches nothing
	wholes := make([]report.Weight, len(c.runs))
	for i, r := range c.runs {
		wholes[i] = e.in(i).whole(r)
	}
	if c.Report.Relative && c.isFiltered() {
		wholes = c.totals(e, q)
	}
	usages := make([]BudgetUsage, len(c.Budgets))
	for j, b := range c.Budgets {
		u, used := BudgetUsage{Budget: b, Event: e.name}, c.matchingWeights(b, e, q, all)
		for i := c.bases; i < len(c.runs); i++ {
			u.Used += used[i].Percent(wholes[i]) / float64(len(head))
			u.Matched = u.Matched || used[i].Period > 0
			if used[i].Period == 0 && unnamedPercent(all[i], keys, wholes[i]) > max(u.Percent, maxUnnamedPercent) {
				c.doubt("The budget %s matches nothing in %s, but it may be among the code without names there.", u.Glob, c.runs[i].name)
			}
		}
		usages[j] = u
	}
	for _, u := range usages {
		if !u.Matched {
			c.note("The budget %s matches nothing%s in the head.", u.Glob, e.of())
		}
	}
	c.result.Budgets = append(c.result.Budgets, usages...)
	return nil
}

// maxUnnamedPercent is how much of a run may lack names, as stripped system
// libraries do, before a budget that matches nothing is in doubt.
const maxUnnamedPercent = 25

func unnamedPercent(rows rows, keys []report.Field, whole report.Weight) (percent float64) {
	for key, w := range rows {
		if i := slices.Index(keys, report.Symbol); i >= 0 && isFilePlaceholder(splitKey(key, len(keys))[i]) {
			percent += w.Percent(whole)
		}
	}
	return percent
}

// matchingWeights returns each run's weight of the rows that a budget matches.
func (c *comparison) matchingWeights(b Budget, e event, q query, all []rows) []report.Weight {
	used, matching := make([]report.Weight, len(all)), map[report.Field]map[string]bool{report.DSO: {}, report.Symbol: {}}
	for i := c.bases; i < len(all); i++ {
		for key, w := range all[i] {
			if names := splitKey(key, len(q.keys)); slices.ContainsFunc(names, b.matches.MatchString) {
				add(&used[i], w)
				for j, name := range names {
					matching[q.keys[j]][name] = true
				}
			}
		}
	}
	if !q.children || len(matching[q.keys[0]]) == 0 {
		return used
	}
	// One stack may pass through several of the rows, and must count once.
	q.filter.DSOs, q.filter.Symbols = slices.Sorted(maps.Keys(matching[report.DSO])), slices.Sorted(maps.Keys(matching[report.Symbol]))
	return c.totals(e, q)
}
