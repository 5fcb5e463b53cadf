package profile

import "github.com/perfrep/perfrep/perfdata"

// ReadTuned is Read with the sizes that divide the work exposed, and no error for damage.
func ReadTuned(r *perfdata.Reader, opts Options, chunkSize, waitingBudget int) (*Profile, error) {
	return read(r, opts, tuning{chunkSize, waitingBudget})
}

// NewStreamTuned is NewStream with those sizes exposed.
func NewStreamTuned(r *perfdata.Reader, opts Options, chunkSize, waitingBudget int) (*Stream, error) {
	return newStream(r, opts, tuning{chunkSize, waitingBudget})
}
