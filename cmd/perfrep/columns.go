package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/text/suggest"
	"github.com/perfrep/perfrep/report"
)

// columnOptions holds the options that together decide a report's columns and order.
type columnOptions struct {
	sort, fields            fieldList
	samples, period, nested bool
	widths                  []int
}

// A fieldList is the value of --sort or --fields.
type fieldList struct {
	levels [][]report.Field // a field each, except where braces join several
	adds   bool             // it started with +, so it adds to the default
}

func (l fieldList) flat() []report.Field { return slices.Concat(l.levels...) }

// replaces reports whether the list takes the place of the default.
func (l fieldList) replaces() bool { return len(l.levels) > 0 && !l.adds }

// apply follows perf. --fields alone decides the columns, the keys and the
// order. Without it, the shares come first, in the order too unless --sort
// gives one a place. Without children, that column is dropped wherever it is named.
func (c *columnOptions) apply(opts *report.Options, text *report.TextOptions, children bool) {
	levels := c.sort.levels
	if c.sort.adds || len(levels) == 0 && !c.fields.replaces() {
		levels = append([][]report.Field{{report.Comm}, {report.DSO}, {report.Symbol}}, levels...)
	}
	available := func(lists ...[]report.Field) []report.Field {
		return slices.DeleteFunc(slices.Concat(lists...), func(f report.Field) bool { return f == report.Children && !children })
	}
	opts.Sort = available(levels...)
	opts.Graph.OmitTop = len(c.fields.levels) == 0 && len(opts.Sort) > 0 && opts.Sort[0] == report.Symbol

	var columns []report.Field
	if !c.fields.replaces() {
		shares := available([]report.Field{report.Children, report.Overhead})
		columns = slices.Clone(shares)
		if c.samples {
			columns = append(columns, report.Samples)
		}
		if c.period {
			columns = append(columns, report.Period)
		}
		if !slices.ContainsFunc(shares, func(f report.Field) bool { return slices.Contains(opts.Sort, f) }) {
			opts.Sort = append(shares, opts.Sort...)
		}
	}
	text.Widths = make(map[report.Field]int)
	for _, f := range available(columns, c.fields.flat(), opts.Sort) {
		if slices.Contains(opts.Columns, f) {
			continue
		}
		if i := len(opts.Columns); i < len(c.widths) {
			text.Widths[f] = c.widths[i]
		}
		opts.Columns = append(opts.Columns, f)
	}
	if c.nested {
		for _, level := range slices.Concat(levels, c.fields.levels) {
			opts.Levels = append(opts.Levels, available(level))
		}
	}
}

// parseFieldList reads names that commas or spaces divide, as in "+cpu" or "{comm,dso},sym".
func parseFieldList(text string) (fieldList, error) {
	var list fieldList
	text, list.adds = strings.CutPrefix(text, "+")
	inBraces := false
	for _, word := range strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' }) {
		f, err := parseField(strings.Trim(word, "{}"))
		if err != nil {
			return list, err
		}
		if !inBraces {
			list.levels = append(list.levels, nil)
		}
		level := &list.levels[len(list.levels)-1]
		*level = append(*level, f)
		inBraces = (inBraces || strings.HasPrefix(word, "{")) && !strings.HasSuffix(word, "}")
	}
	switch {
	case inBraces:
		return list, errors.New("a { is not closed")
	case len(list.levels) == 0:
		return list, errors.New("the list is empty")
	}
	return list, nil
}

// fieldWords lists the fields' names in the order that settles an abbreviation, which is perf's.
var fieldWords = []cli.Choice[report.Field]{
	{Word: "pid", Value: report.Thread},
	{Word: "comm", Value: report.Comm},
	{Word: "dso", Value: report.DSO},
	{Word: "symbol", Value: report.Symbol},
	{Word: "cpu", Value: report.CPU},
	{Word: "srcline", Value: report.SourceLine},
	{Word: "srcfile", Value: report.SourceFile},
	{Word: "tgid", Value: report.Process},
	{Word: "tid", Value: report.Thread},
	{Word: "overhead", Value: report.Overhead},
	{Word: "overhead_children", Value: report.Children},
	{Word: "samples", Value: report.Samples},
	{Word: "period", Value: report.Period},
}

// lackingFields lists the other names that perf report's --sort and --fields take.
const lackingFields = "abort addr addr_from addr_to blocked cache callchain_branch_abort callchain_branch_cycles callchain_branch_predicted " +
	"cgroup cgroup_id code_page_size comm_nodigit cycles data_page_size dcacheline dso_daddr dso_from dso_size dso_to " +
	"dtlb in_tx ins_lat ipc_lbr ipc_null latency latency_children local_ins_lat local_p_stage_cyc local_retire_lat local_weight locked mem " +
	"memory mispredict op overhead_guest_sys overhead_guest_us overhead_sys overhead_us p_stage_cyc parallelism " +
	"parent phys_daddr retire_lat simd snoop socket srcline_from srcline_to symbol_daddr symbol_from " +
	"symbol_iaddr symbol_size symbol_to symoff time tlb trace transaction type typecln typeoff weight weight1 weight2 weight3"

func parseField(word string) (report.Field, error) {
	lower := strings.ToLower(word)
	var words []string
	for _, field := range fieldWords {
		if lower != "" && strings.HasPrefix(field.Word, lower) {
			return field.Value, nil
		}
		words = append(words, field.Word)
	}
	if slices.Contains(strings.Fields(lackingFields), lower) {
		return 0, cli.Unsupported("key " + lower)
	}
	if meant, ok := suggest.Typo(word, words); ok {
		return 0, fmt.Errorf("unknown key %q; did you mean %s?", word, meant)
	}
	return 0, fmt.Errorf("unknown key %q; the keys are %s", word, strings.Join(words, ", "))
}
