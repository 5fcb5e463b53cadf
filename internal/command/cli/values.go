package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/perfrep/perfrep/internal/text/textfile"
)

// Names reads a list of names that commas divide. An item file://PATH stands
// for the lines of that file. A comma between brackets, as in "pair<a, b>",
// is part of its name.
func Names(list string) ([]string, error) {
	var names []string
	for _, item := range splitOutsideBrackets(list) {
		path, ok := strings.CutPrefix(item, "file://")
		if !ok {
			names = append(names, item)
			continue
		}
		lines, err := readLines(path)
		if err != nil {
			return nil, err
		}
		names = append(names, lines...)
	}
	// An empty list, as from an unset variable, must not pass for no filter.
	if names = slices.DeleteFunc(names, func(name string) bool { return name == "" }); len(names) == 0 {
		return nil, errors.New("the list is empty")
	}
	return names, nil
}

func splitOutsideBrackets(list string) []string {
	// Only brackets that pair up count: "operator<" has one that doesn't.
	var commas, open []int // open holds the number of commas before each bracket
	for i := range len(list) {
		switch c := list[i]; {
		case c == ',':
			commas = append(commas, i)
		case isOperatorSign(list, i):
		case c == '<' || c == '(':
			open = append(open, len(commas))
		case (c == '>' || c == ')') && len(open) > 0:
			commas, open = commas[:open[len(open)-1]], open[:len(open)-1]
		}
	}
	var items []string
	start := 0
	for _, comma := range append(commas, len(list)) {
		items = append(items, list[start:comma])
		start = comma + 1
	}
	return items
}

// isOperatorSign reports whether list[i] is the < or > of "->" or of a name like "operator<<".
func isOperatorSign(list string, i int) bool {
	if list[i] != '<' && list[i] != '>' {
		return false
	}
	return strings.HasSuffix(list[:i], "-") || strings.HasSuffix(strings.TrimRight(list[:i], "<=>"), "operator")
}

// readLines returns a text file's lines, whatever system or editor wrote it.
func readLines(path string) ([]string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if text = textfile.Plain(text); bytes.IndexByte(text, 0) >= 0 {
		return nil, fmt.Errorf("%s is binary, or UTF-16 without a byte order mark: save it as UTF-8", path)
	}
	lines := strings.Split(string(text), "\n")
	for i, line := range lines {
		lines[i] = strings.Trim(line, " \t\u00a0\ufeff\x1a")
	}
	return lines, nil
}

// IDs reads a list, as [Names] does, of process or thread IDs.
func IDs(list string) ([]int32, error) {
	items, err := Names(list)
	ids := make([]int32, len(items))
	for i, item := range items {
		id, err := strconv.ParseInt(strings.TrimSpace(item), 10, 32)
		if err != nil {
			return nil, fmt.Errorf("%q is not an ID", item)
		}
		ids[i] = int32(id)
	}
	return ids, err
}

// CPUs reads a list of numbers and ranges, such as "0,2-5".
func CPUs(list string) ([]int, error) {
	var cpus []int
	for item := range strings.SplitSeq(list, ",") {
		from, to, isRange := strings.Cut(strings.TrimSpace(item), "-")
		if !isRange {
			to = from
		}
		first, err1 := strconv.ParseUint(from, 10, 16)
		last, err2 := strconv.ParseUint(to, 10, 16)
		if err1 != nil || err2 != nil || first > last {
			return nil, fmt.Errorf("%q is not a CPU's number, or a range such as 0-3", item)
		}
		for cpu := first; cpu <= last; cpu++ {
			cpus = append(cpus, int(cpu))
		}
	}
	slices.Sort(cpus)
	return slices.Compact(cpus), nil
}

// Widths reads a list of columns' widths.
func Widths(list string) ([]int, error) {
	const widest = 4096
	var widths []int
	for item := range strings.SplitSeq(list, ",") {
		width, err := strconv.Atoi(strings.TrimSpace(item))
		if err != nil || width < 0 || width > widest {
			return nil, fmt.Errorf("%q is not a width from 0 to %d", item, widest)
		}
		widths = append(widths, width)
	}
	return widths, nil
}

// Percent reads a number from 0 to 100, with or without a percent sign.
func Percent(text string) (float64, error) {
	percent, err := strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64)
	if err == nil && percent >= 0 && percent <= 100 {
		return percent, nil
	}
	return 0, fmt.Errorf("%q is not a percentage from 0 to 100", text)
}

// Positive returns a parser of numbers from 1 up that fit in so many bits.
func Positive(bits int) func(string) (uint64, error) {
	return func(text string) (uint64, error) {
		n, err := strconv.ParseUint(text, 10, bits)
		if err != nil || n == 0 {
			return 0, fmt.Errorf("%q is not a number from 1 to %d", text, uint64(1)<<bits-1)
		}
		return n, nil
	}
}

// Depth reads a number of frames.
func Depth(text string) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 {
		return 0, fmt.Errorf("%q is not a number above 0", text)
	}
	return n, nil
}
