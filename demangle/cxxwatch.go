package demangle

import (
	"sync/atomic"
	"time"
)

// The library bounds its output, but not its work: it copies a substitution
// that holds a template parameter, so each reference can double the work. Only
// a parse could tell that in advance, and the library can't be interrupted. So
// a name with many references is decoded on a goroutine that can be left behind.
const (
	maxUnwatchedReferences = 16

	// The wait is in ticks, so that a pause of the whole process counts only once.
	// Real names take a few milliseconds at most.
	watchTick     = 100 * time.Millisecond
	maxWatchTicks = 20
)

// runaways counts the goroutines that were left behind and still run.
var runaways atomic.Int32

// hasManyReferences errs toward true: it also counts what is inside identifiers.
func hasManyReferences(symbol string) bool {
	count, open := 0, false
	for _, c := range []byte(symbol) {
		if open && c == '_' {
			count++
		}
		open = c == 'S' || c == 'T' || open && (isDigit(c) || isUpper(c))
	}
	return count > maxUnwatchedReferences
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
