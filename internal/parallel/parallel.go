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
	var helpers sync.WaitGroup
	for i := 1; i < len(errs); i++ {
		helpers.Go(func() { errs[i] = work() })
	}
	errs[0] = work()
	helpers.Wait()
	return cmp.Or(errs...)
}
