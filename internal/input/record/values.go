package record

import (
	"errors"
	"fmt"
	"maps"
	"math/bits"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A CallGraph says how samples carry their callers. Its zero value is not at all.
type CallGraph struct {
	Enabled bool
	// StackSize, unless 0, is the bytes of user stack to copy for unwinding
	// later. Otherwise the kernel follows frame pointers.
	StackSize uint32
}

// DefaultStackSize is what "dwarf" copies, as in perf.
const DefaultStackSize = 8192

// ParseCallGraph reads "fp", "dwarf" or "dwarf,SIZE".
func ParseCallGraph(text string) (CallGraph, error) {
	const maxSize = 65528
	switch text {
	case "fp":
		return CallGraph{Enabled: true}, nil
	case "dwarf":
		return CallGraph{true, DefaultStackSize}, nil
	}
	digits, ok := strings.CutPrefix(text, "dwarf,")
	switch {
	case strings.HasPrefix(text, "fp,"):
		return CallGraph{}, errors.New("fp takes no depth here; record with fp, and give the report --max-stack")
	case text == "lbr":
		return CallGraph{}, errors.New("lbr is not supported; dwarf needs no frame pointers either")
	case !ok:
		return CallGraph{}, fmt.Errorf("%q is not one of fp, dwarf, dwarf,SIZE", text)
	}
	size, err := strconv.ParseUint(digits, 10, 32)
	if err != nil || size == 0 || size > maxSize {
		return CallGraph{}, fmt.Errorf("the stack size must be from 1 to %d bytes, not %q", maxSize, digits)
	}
	return CallGraph{true, uint32(size+7) &^ 7}, nil
}

// A Window is a time in which samples are taken, counted from the recording's start.
type Window struct {
	From  time.Duration
	Until time.Duration // 0 for the recording's end
}

// ParseDelay reads milliseconds to wait, such as "500", or to sample in, such as "10-20,30-40".
func ParseDelay(text string) ([]Window, error) {
	if text == "-1" {
		return nil, errors.New("-1 waits for perf's --control, which is not supported; give milliseconds, or attach later with -p")
	}
	if wait, ok := milliseconds(text); ok {
		if wait == 0 {
			return nil, nil
		}
		return []Window{{From: wait}}, nil
	}
	var windows []Window
	for span := range strings.SplitSeq(text, ",") {
		first, last, _ := strings.Cut(span, "-")
		from, fromOK := milliseconds(first)
		until, untilOK := milliseconds(last)
		switch {
		case !fromOK || !untilOK:
			return nil, fmt.Errorf("%q is not milliseconds, such as 500, or ranges of them, such as 10-20,30-40", text)
		case until <= from:
			return nil, fmt.Errorf("the range %s must end after it starts", span)
		case len(windows) > 0 && from < windows[len(windows)-1].Until:
			return nil, fmt.Errorf("the range %s starts before the one before it ends", span)
		}
		windows = append(windows, Window{from, until})
	}
	return windows, nil
}

func milliseconds(text string) (time.Duration, bool) {
	n, err := strconv.ParseUint(text, 10, 32)
	return time.Duration(n) * time.Millisecond, err == nil
}

// ParseBufferSize reads a number of pages, or a size that ends in B, K, M or G,
// and returns bytes: a power of two pages. What follows a comma is perf's AUX
// area, which no event here has.
func ParseBufferSize(text string) (int, error) {
	const maxSize = 1 << 30
	digits, _, hasAux := strings.Cut(strings.ToUpper(text), ",")
	if digits == "" && hasAux {
		return 0, nil
	}
	page := uint64(os.Getpagesize())
	unit := page
	for i, suffix := range []string{"B", "K", "M", "G"} {
		if number, ok := strings.CutSuffix(digits, suffix); ok {
			digits, unit = number, 1<<(10*i)
			break
		}
	}
	n, err := strconv.ParseUint(digits, 10, 32)
	if err != nil || n*unit > maxSize {
		return 0, fmt.Errorf("%q is not a number of pages, or a size such as 512K or 16M, of at most 1G", text)
	}
	return 1 << bits.Len64(max(n*unit, page)-1), nil
}

// A Clock is what gives the records their times. Its zero value is the kernel's own for perf events.
type Clock struct {
	chosen bool
	id     int32 // as for clock_gettime
}

var clockIDs = map[string]int32{
	"realtime": 0, "real": 0, "monotonic": 1, "mono": 1, "monotonic_raw": 4, "raw": 4, "boottime": 7, "boot": 7, "tai": 11,
}

// ClockNames lists the names that [ParseClock] knows.
func ClockNames() []string { return slices.Sorted(maps.Keys(clockIDs)) }

// ParseClock reads a clock's number or name, such as "mono" or "CLOCK_MONOTONIC".
func ParseClock(text string) (Clock, error) {
	if id, ok := clockIDs[strings.TrimPrefix(strings.ToLower(text), "clock_")]; ok {
		return Clock{true, id}, nil
	}
	if id, err := strconv.ParseUint(text, 10, 31); err == nil {
		return Clock{true, int32(id)}, nil
	}
	return Clock{}, fmt.Errorf("%q is not a clock's number, or one of monotonic, monotonic_raw, realtime, boottime, tai", text)
}

// WholeStacks returns the way to record callers that needs no frame pointers, where there is one.
func WholeStacks() CallGraph {
	if HasDWARFStacks() {
		return CallGraph{Enabled: true, StackSize: DefaultStackSize}
	}
	return CallGraph{Enabled: true}
}
