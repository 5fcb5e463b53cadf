package demangle

import (
	"sync/atomic"
	"time"
)

// The library bounds its output, but not its work. It copies whatever holds a
// template parameter, for each substitution and for each member of a pack, and
// such copies nest. Only a parse could tell the cost in advance, and the library
// can't be interrupted. So it runs on a goroutine that can be left behind.
const (
	maxUnwatchedSubstitutions = 16

	// The wait is in ticks, so that a pause of the whole process counts only once.
	// Real names take a few milliseconds at most.
	watchTick     = 100 * time.Millisecond
	maxWatchTicks = 20
)

// runaways counts the goroutines that were left behind and still run.
var runaways atomic.Int32

// needsWatching reports whether symbol has a template parameter ("T0_") or many
// substitutions ("S1A_"). It errs toward true, as it also looks inside identifiers.
func needsWatching(symbol string) bool {
	var substitutions int
	var open byte // the letter of the reference that is being read
	for _, c := range []byte(symbol) {
		switch {
		case c == 'S' || c == 'T':
			open = c
		case c == '_' && open == 'T':
			return true
		case c == '_' && open == 'S':
			substitutions, open = substitutions+1, 0
		case !isDigit(c) && !isUpper(c):
			open = 0
		}
	}
	return substitutions > maxUnwatchedSubstitutions
}

// watched returns the result of decode, or "" if that takes too long. While one
// runs on, it starts no other, lest they add up.
func watched(decode func() string) string {
	if runaways.Load() > 0 {
		return ""
	}
	result := make(chan string, 1)
	go func() { result <- decode() }()
	ticker := time.NewTicker(watchTick)
	defer ticker.Stop()
	for range maxWatchTicks {
		select {
		case name := <-result:
			return name
		case <-ticker.C:
		}
	}
	runaways.Add(1)
	go func() {
		<-result
		runaways.Add(-1)
	}()
	return ""
}
