package saved

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"strconv"
	"strings"
)

// foldedWeights is the weights of folded stacks, as numbers.
type foldedWeights struct {
	amounts   []uint64 // by stack
	period    uint64   // what one sample weighs, unless uncounted
	uncounted error
}

// groupedDigits is what could be thousands, with either separator.
var groupedDigits = pattern(`^[1-9]\d{0,2}[.,]\d{3}$`)

func weighStacks(stacks iter.Seq[stack]) (*foldedWeights, error) {
	if every(stacks, func(s stack) bool { _, word := cutLastWord(s.leaf); return s.isDeep() && isDigits(word) }) {
		first, _ := find(stacks, stack.isDeep)
		return nil, lineError(first.line(), "each stack has two weights, as for a differential flame graph: give each run as a file of its own")
	}
	isWhole := func(s stack) bool { return isDigits(s.weight) }
	fraction, fractional := find(stacks, func(s stack) bool { return !isWhole(s) })
	parse := parseCount
	if fractional {
		parse = parseMillionths
	}
	w := &foldedWeights{}
	var sum uint64
	for s := range stacks {
		amount, ok := parse(s.weight)
		if sum += amount; !ok || sum < amount {
			return nil, lineError(s.line(), "the weight %s is too large", s.weight)
		}
		w.amounts = append(w.amounts, amount)
	}
	if fractional {
		if some(stacks, isWhole) && every(stacks, func(s stack) bool { return isWhole(s) || groupedDigits().MatchString(s.weight) }) {
			return nil, lineError(fraction.line(), "the weight %s could be a fraction or thousands: write it without a separator", fraction.weight)
		}
		w.uncounted = lineError(fraction.line(), "the weight %s is not a number of samples: %w", fraction.weight, errFoldCounts)
		return w, nil
	}
	var counted bool
	if w.period, counted = samplePeriod(w.amounts); !counted {
		w.uncounted = fmt.Errorf("its weights look like periods that vary, which hide the number of samples: %w", errFoldCounts)
	}
	return w, nil
}

var errFoldCounts = errors.New("fold the stacks by sample count, or save the run with --format json")

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isDigits(text string) bool {
	for i := range len(text) {
		if !isDigit(text[i]) {
			return false
		}
	}
	return text != ""
}

// isWeight reports whether text is a number or a percentage, perhaps with a decimal point or comma.
func isWeight(text string) bool {
	text = strings.TrimSuffix(text, "%")
	if isDigits(text) {
		return true
	}
	i := strings.IndexAny(text, ".,")
	return i >= 0 && isDigits(text[:i]) && isDigits(text[i+1:])
}

func parseCount(text string) (uint64, bool) {
	n, err := strconv.ParseUint(text, 10, 64)
	return n, err == nil
}

// parseMillionths reads a decimal number or a percentage.
func parseMillionths(text string) (uint64, bool) {
	x, err := strconv.ParseFloat(strings.Replace(strings.TrimSuffix(text, "%"), ",", ".", 1), 64)
	return uint64(math.Round(x * 1e6)), err == nil && x >= 0 && x < 1e12
}
