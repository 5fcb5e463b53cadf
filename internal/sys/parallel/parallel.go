// Package parallel spreads a loop over all CPUs.
package parallel

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
)

// batch is enough items to outweigh the cost of taking them.
const batch = 256

// Each calls do for consecutive ranges that together cover 0 to n, several at
// a time, and returns one of the errors. A short loop starts no goroutine.
func Each(n int, do func(from, to int) error) error {
	var next atomic.Int64
	work := func() (err error) {
		for err == nil {
			from := int(next.Add(batch)) - batch
			if from >= n {
				break
			}
			err = do(from, min(from+batch, n))
		}
		return err
	}
	errs := make([]error, min(runtime.GOMAXPROCS(0), 1+n/batch))
	Together(len(errs), func(i int) { errs[i] = work() })
	return cmp.Or(errs...)
}

// Together calls do for 0 to n-1, all at once. The caller does 0 itself.
func Together(n int, do func(i int)) {
	var others sync.WaitGroup
	for i := 1; i < n; i++ {
		others.Go(func() { do(i) })
	}
	if n > 0 {
		do(0)
	}
	others.Wait()
}
