package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/perfrep/perfrep/internal/number/capped"
	"github.com/perfrep/perfrep/profile"
)

// Times is the value of --time: spans of a recording's clock, or of its length.
type Times struct {
	Text     string // as typed
	absolute []profile.TimeRange
	offsets  []profile.TimeRange // from the first sample
	relative []fractionRange
}

// A fractionRange is a part of a recording's length, between 0 and 1.
type fractionRange struct{ from, to float64 }

// ParseTimes reads "START,STOP" spans in seconds that spaces divide, of which
// "+START,+STOP" count from the first sample, or "10%/2" and "0%-10%" spans that commas divide.
func ParseTimes(text string) (Times, error) {
	t := Times{Text: text}
	if strings.Contains(text, "%") {
		for item := range strings.SplitSeq(text, ",") {
			span, ok := parseFractions(strings.TrimSpace(item))
			if !ok {
				return t, fmt.Errorf("%q is not a part of the recording such as 10%%/2 or 0%%-10%%", item)
			}
			t.relative = append(t.relative, span)
		}
		return t, nil
	}
	for item := range strings.FieldsSeq(text) {
		if strings.Contains(item, "+") {
			span, ok := parseOffsets(item)
			if !ok {
				return t, fmt.Errorf("%q is not +START,+STOP in seconds from the first sample, the earlier first", item)
			}
			t.offsets = append(t.offsets, span)
			continue
		}
		span, ok := parseSeconds(item)
		if !ok {
			return t, fmt.Errorf("%q is not START,STOP in seconds with up to 9 decimals, the earlier first", item)
		}
		t.absolute = append(t.absolute, span)
	}
	if len(t.absolute)+len(t.offsets) == 0 {
		return t, errors.New("no span is given")
	}
	return t, nil
}

func parseSeconds(item string) (profile.TimeRange, bool) {
	start, stop, _ := strings.Cut(item, ",")
	from, ok1 := nanoseconds(start)
	to, ok2 := nanoseconds(stop)
	if to == 0 { // as in perf, 0 is the same as no end
		to = math.MaxUint64
	}
	return profile.TimeRange{From: from, To: to}, ok1 && ok2 && from <= to
}

// parseOffsets wants a sign on each end that is given, since +1,2 might mean a length or a time.
func parseOffsets(item string) (profile.TimeRange, bool) {
	offset := func(text string, missing uint64) (uint64, bool) {
		if text == "" {
			return missing, true
		}
		seconds, signed := strings.CutPrefix(text, "+")
		ns, ok := nanoseconds(seconds)
		return ns, ok && signed && seconds != ""
	}
	start, stop, _ := strings.Cut(item, ",")
	from, ok1 := offset(start, 0)
	to, ok2 := offset(stop, math.MaxUint64)
	return profile.TimeRange{From: from, To: to}, ok1 && ok2 && from <= to
}

// nanoseconds reads decimal seconds exactly, which a float64 couldn't. No text is 0.
func nanoseconds(seconds string) (uint64, bool) {
	const decimals = 9
	whole, fraction, _ := strings.Cut(seconds, ".")
	if len(fraction) > decimals {
		return 0, false
	}
	ns, err := strconv.ParseUint(whole+fraction+strings.Repeat("0", decimals-len(fraction)), 10, 64)
	return ns, err == nil
}

func parseFractions(item string) (fractionRange, bool) {
	if start, stop, ok := strings.Cut(item, "-"); ok {
		from, ok1 := fraction(start)
		to, ok2 := fraction(stop)
		return fractionRange{from, to}, ok1 && ok2 && from < to
	}
	length, ordinal, ok := strings.Cut(item, "/")
	if !ok {
		ordinal = "1"
	}
	size, ok := fraction(length)
	n, err := strconv.ParseUint(ordinal, 10, 32)
	const slack = 1e-9 // of rounding, in the last slice's end
	span := fractionRange{size * (float64(n) - 1), size * float64(n)}
	return span, ok && err == nil && n > 0 && size > 0 && span.to <= 1+slack
}

func fraction(text string) (float64, bool) {
	percent, err := Percent(text)
	return percent / 100, err == nil && strings.HasSuffix(text, "%")
}

// IsRelative reports whether the spans depend on when the recording's samples begin or end.
func (t Times) IsRelative() bool { return len(t.relative)+len(t.offsets) > 0 }

// AsOffsets respells plain seconds to count from the first sample, if that is what they
// seem to mean: all lie outside the recording, and start within its length.
func (t Times) AsOffsets(first, last uint64) (text string, ok bool) {
	unlikely := func(r profile.TimeRange) bool { return r.To >= first && r.From <= last || r.From > last-first }
	if t.IsRelative() || len(t.absolute) == 0 || slices.ContainsFunc(t.absolute, unlikely) {
		return "", false
	}
	spans := strings.Fields(t.Text)
	for i, span := range spans {
		start, stop, _ := strings.Cut(span, ",")
		if spans[i] = "+" + cmp.Or(start, "0") + ","; t.absolute[i].To != math.MaxUint64 {
			spans[i] += "+" + stop
		}
	}
	if len(spans) > 1 {
		return "'" + strings.Join(spans, " ") + "'", true
	}
	return spans[0], true
}

// Ranges returns the spans for a recording whose samples run from first to last.
func (t Times) Ranges(first, last uint64) []profile.TimeRange {
	if len(t.relative) == 0 {
		ranges := slices.Clone(t.absolute)
		for _, span := range t.offsets {
			ranges = append(ranges, profile.TimeRange{From: capped.Add(first, span.From), To: capped.Add(first, span.To)})
		}
		return ranges
	}
	length := last - first
	at := func(fraction float64) uint64 {
		return first + min(length, uint64(math.Round(fraction*float64(length))))
	}
	ranges := make([]profile.TimeRange, len(t.relative))
	for i, span := range t.relative {
		ranges[i] = profile.TimeRange{From: at(span.from), To: at(span.to)}
		if ranges[i].To != last && ranges[i].To > 0 { // so that neighbouring slices share no sample
			ranges[i].To--
		}
	}
	return ranges
}
