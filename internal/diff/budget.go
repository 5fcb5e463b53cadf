package diff

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/cli"
	"github.com/perfrep/perfrep/report"
)

// A Budget limits the share of the head's rows whose symbol or file matches a glob.
type Budget struct {
	Glob    string
	Percent float64
	matches *regexp.Regexp
}

// ParseBudget reads GLOB=PERCENT. The glob may itself hold "=", as operator== does.
func ParseBudget(text string) (b Budget, err error) {
	i := strings.LastIndexByte(text, '=')
	if i <= 0 {
		return b, errors.New("it must be GLOB=PERCENT, such as 'libc.so*=20'")
	}
	b.Glob = text[:i]
	if b.Percent, err = cli.Percent(text[i+1:]); err != nil {
		return b, err
	}
	pattern := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(b.Glob))
	b.matches, err = regexp.Compile("(?s)^" + pattern + "$")
	return b, err
}

// A Spending is how much of a budget the head used.
type Spending struct {
	Budget
	Event   string
	Used    float64 // percent, the mean over the head's runs
	Matched bool    // some row did
}

// Exceeded reports whether more was used than allowed, by more than an error of rounding.
func (s Spending) Exceeded() bool { return s.Used > s.Percent+1e-9 }

func (r *Result) overBudget() (budgets int) {
	for _, s := range r.Budgets {
		if s.Exceeded() {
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
	keys := common(head, defaultKeys...)
	if len(keys) == 0 {
		return fmt.Errorf("--budget needs the key dso or symbol, but the head's runs share only %s", joinKeys(c.Keys))
	}
	spendings := make([]Spending, len(c.Budgets))
	for i, b := range c.Budgets {
		spendings[i] = Spending{Budget: b, Event: e.name}
	}
	for i, r := range head {
		k := e.in(c.bases + i)
		v, _ := c.view(r, keys, c.Report.Filter, c.Children) // the filter matched in another run
		rows, whole := v.of(k), k.whole(r)
		if c.Report.Relative && c.isFiltered() {
			whole = k.sum(r.total)
		}
		for j := range spendings {
			s := &spendings[j]
			spent := c.spend(s.Budget, r, k, keys, rows)
			s.Used += spent.Percent(whole) / float64(len(head))
			s.Matched = s.Matched || spent.Period > 0
			if spent.Period == 0 && unnamedPercent(rows, keys, whole) > max(s.Percent, maxUnnamedPercent) {
				c.doubt("The budget %s matches nothing in %s, but it may be among the code without names there.", s.Glob, r.Name)
			}
		}
	}
	for _, s := range spendings {
		if !s.Matched {
			c.note("The budget %s matches nothing%s in the head.", s.Glob, e.of())
		}
	}
	c.result.Budgets = append(c.result.Budgets, spendings...)
	return nil
}

// maxUnnamedPercent is how much of a run may lack names, as stripped system
// libraries do, before a budget that matches nothing is in doubt.
const maxUnnamedPercent = 25

func unnamedPercent(rows map[string]report.Weight, keys []report.Field, whole report.Weight) (percent float64) {
	for key, w := range rows {
		if i := slices.Index(keys, report.Symbol); i >= 0 && standsForFile(splitKey(key, len(keys))[i]) {
			percent += w.Percent(whole)
		}
	}
	return percent
}

// spend returns the weight of the rows that a budget matches.
func (c *comparison) spend(b Budget, r *run, k counter, keys []report.Field, rows map[string]report.Weight) (spent report.Weight) {
	matching := map[report.Field][]string{}
	for key, w := range rows {
		if names := splitKey(key, len(keys)); slices.ContainsFunc(names, b.matches.MatchString) {
			add(&spent, w)
			for i, name := range names {
				matching[keys[i]] = append(matching[keys[i]], name)
			}
		}
	}
	if !c.Children || spent.Period == 0 {
		return spent
	}
	// One stack may pass through several of the rows, and must count once.
	filter := c.Report.Filter
	filter.DSOs, filter.Symbols = slices.Compact(slices.Sorted(slices.Values(matching[report.DSO]))), matching[report.Symbol]
	return k.sum(c.weigh(r, filter))
}
