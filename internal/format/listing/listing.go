// Package listing writes what a recording holds besides a profile: its tasks and
// their mappings, the totals of its threads, and every record.
package listing

import (
	"errors"
	"io"

	"github.com/perfrep/perfrep/internal/sys/mmap"
	"github.com/perfrep/perfrep/perfdata"
)

const chunkSize = 1 << 20

// visitNonSamples visits the kernel's records other than samples, which it doesn't decode.
func visitNonSamples(r *perfdata.Reader, visit func(*perfdata.Other)) error {
	r.IncludeAll()
	err := mmap.Guard(func() error {
		for {
			chunk, err := r.NextChunk(chunkSize)
			if err != nil {
				return err
			}
			for _, record := range chunk.Side {
				if other, ok := record.(*perfdata.Other); ok {
					visit(other)
				}
			}
			chunk.Release()
		}
	})
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
