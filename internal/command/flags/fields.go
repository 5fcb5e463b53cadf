package flags

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/internal/text/suggest"
	"github.com/perfrep/perfrep/report"
)

// A FieldList is the value of --sort or --fields.
type FieldList struct {
	Levels [][]report.Field // a field each, except where braces join several
	Adds   bool             // it started with +, so it adds to the default

	unbound []string // the word for each unboundField in Levels
}

// Flat returns the fields of all levels.
func (l FieldList) Flat() []report.Field { return slices.Concat(l.Levels...) }

// Replaces reports whether the list takes the place of the default.
func (l FieldList) Replaces() bool { return len(l.Levels) > 0 && !l.Adds }

// ParseFieldList reads names that commas or spaces divide, as in "+cpu" or "{comm,dso},sym".
// An unknown name may be a tracepoint's field, so it is left to [FieldList.Bind].
func ParseFieldList(text string) (FieldList, error) {
	var list FieldList
	text, list.Adds = strings.CutPrefix(text, "+")
	inBraces := false
	for _, word := range strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' }) {
		name := strings.Trim(word, "{}")
		f, err := parseField(name)
		if err != nil {
			return list, err
		}
		if f == unboundField {
			list.unbound = append(list.unbound, name)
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

// ParseKnownFields is [ParseFieldList] for a command that takes no fields of tracepoints.
func ParseKnownFields(text string) (FieldList, error) {
	list, err := ParseFieldList(text)
	if len(list.unbound) > 0 {
		return list, unknownKey(list.unbound[0], nil)
	}
	return list, err
}

// perfOrder is the order in which perf matches an abbreviation. Other fields follow.
var perfOrder = strings.Fields("pid comm dso symbol cpu srcline srcfile tgid tid overhead overhead_children samples period latency latency_children")

// aliases has the words that differ from their field's name.
var aliases = map[string]string{"tid": "pid", "samples": "sample"}

// builtInFields leaves out the fields of tracepoints, which join later.
var builtInFields = slices.Collect(report.Fields())

// FieldNames returns the words of --sort and --fields.
func FieldNames() []string {
	words := slices.Clone(perfOrder)
	for _, f := range builtInFields {
		if f != report.Samples && !slices.Contains(words, f.String()) {
			words = append(words, f.String())
		}
	}
	return words
}

// KeyNames returns the names of the keys, but for some.
func KeyNames(without ...report.Field) (names []string) {
	for _, f := range builtInFields {
		if f.IsKey() && !slices.Contains(without, f) {
			names = append(names, f.String())
		}
	}
	return names
}

// LackingFields lists the other names that perf report's --sort and --fields take.
const LackingFields = "simd type typecln typeoff"

func parseField(word string) (report.Field, error) {
	lower := strings.ToLower(word)
	if f, exact := report.FieldNamed(lower); exact && slices.Contains(builtInFields, f) {
		return f, nil
	}
	words := FieldNames()
	if i := slices.IndexFunc(words, func(w string) bool { return lower != "" && strings.HasPrefix(w, lower) }); i >= 0 {
		f, _ := report.FieldNamed(cmp.Or(aliases[words[i]], words[i]))
		return f, nil
	}
	if slices.Contains(strings.Fields(LackingFields), lower) {
		return 0, cli.Unsupported("key "+lower, "the keys are "+strings.Join(words, ", "))
	}
	return unboundField, nil
}

func unknownKey(word string, tracepointFields []string) error {
	words := FieldNames()
	if meant, ok := suggest.Typo(word, slices.Concat(words, tracepointFields)); ok {
		return fmt.Errorf("unknown key %q; did you mean %s?", word, meant)
	}
	if len(tracepointFields) > 0 {
		return fmt.Errorf("unknown key %q; the keys are %s; the tracepoints have %s", word, strings.Join(words, ", "), printable.String(strings.Join(tracepointFields, ", ")))
	}
	return fmt.Errorf("unknown key %q; the keys are %s", word, strings.Join(words, ", "))
}
