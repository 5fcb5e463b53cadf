package profile

import (
	"cmp"
	"math"
	"slices"

	"github.com/perfrep/perfrep/perfdata"
)

func oldestTime(j *job) (uint64, error) {
	cursor, err := j.chunk.Cursor()
	oldest := uint64(math.MaxUint64)
	for s := new(perfdata.Sample); err == nil && cursor.Next(s); {
		oldest = min(oldest, j.clock.ofSample(s.Moment).Time)
	}
	for _, record := range j.side {
		oldest = min(oldest, j.clock.ofSample(record.When()).Time)
	}
	return oldest, err
}

// orderJobs sorts the jobs of a round by time, so that few are open at once, and
// sets their watermarks. It takes the jobs of the next round too, after which
// nothing is older than this round's newest record.
func orderJobs(jobs, next []job, newest uint64) {
	slices.SortStableFunc(jobs, func(a, b job) int { return cmp.Compare(a.oldest, b.oldest) })
	watermark := newest
	for i := range next {
		watermark = min(watermark, next[i].oldest)
	}
	for i := range slices.Backward(jobs) {
		if jobs[i].watermark = watermark; jobs[i].clock.untimed {
			jobs[i].watermark = math.MaxUint64
		}
		watermark = min(watermark, jobs[i].oldest)
	}
}
