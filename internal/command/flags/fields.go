package flags

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/text/suggest"
	"github.com/perfrep/perfrep/report"
)

// A FieldList is the value of --sort or --fields.
type FieldList struct {
	Levels [][]report.Field // a field each, except where braces join several
	Adds   bool             // it started with +, so it adds to the default
}

// Flat returns the fields of all levels.
func (l FieldList) Flat() []report.Field { return slices.Concat(l.Levels...) }

// Replaces reports whether the list takes the place of the default.
func (l FieldList) Replaces() bool { return len(l.Levels) > 0 && !l.Adds }

// ParseFieldList reads names that commas or spaces divide, as in "+cpu" or "{comm,dso},sym".
func ParseFieldList(text string) (FieldList, error) {
	var list FieldList
	text, list.Adds = strings.CutPrefix(text, "+")
	inBraces := false
	for _, word := range strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' }) {
		f, err := parseField(strings.Trim(word, "{}"))
		if err != nil {
			return list, err
		}
		if !inBraces {
			list.Levels = append(list.Levels, nil)
		}
		level := &list.Levels[len(list.Levels)-1]
		*level = append(*level, f)
		inBraces = (inBraces || strings.HasPrefix(word, "{")) && !strings.HasSuffix(word, "}")
	}
	switch {
	case inBraces:
		return list, errors.New("a { is not closed")
	case len(list.Levels) == 0:
		return list, errors.New("the list is empty")
	}
	return list, nil
}

// fieldWords lists the fields' names in the order in which an abbreviation is matched, which is perf's.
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

// LackingFields lists the other names that perf report's --sort and --fields take.
const LackingFields = "abort addr addr_from addr_to blocked cache callchain_branch_abort callchain_branch_cycles callchain_branch_predicted " +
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
	if slices.Contains(strings.Fields(LackingFields), lower) {
		return 0, cli.Unsupported("key " + lower)
	}
	if meant, ok := suggest.Typo(word, words); ok {
		return 0, fmt.Errorf("unknown key %q; did you mean %s?", word, meant)
	}
	return 0, fmt.Errorf("unknown key %q; the keys are %s", word, strings.Join(words, ", "))
}

// FieldNames returns the words of --sort and --fields.
func FieldNames() []string {
	words := make([]string, len(fieldWords))
	for i, field := range fieldWords {
		words[i] = field.Word
	}
	return words
}
