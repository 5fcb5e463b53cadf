package source

import (
	"errors"
	"io"
	"math"

	"github.com/perfrep/perfrep/perfdata"
)

// Reopen returns another reader of the recording, which the caller must close.
func (s *Source) Reopen() (*perfdata.Reader, error) {
	if s.reopen == nil {
		return nil, errors.New("a stream can be read only once")
	}
	return s.reopen()
}

// EachSample makes a pass of its own over the recording, until visit returns false.
func (s *Source) EachSample(visit func(*perfdata.Sample) bool) error {
	r, err := s.Reopen()
	if err != nil {
		return err
	}
	defer r.Close()
	for {
		record, err := r.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if sample, ok := record.(*perfdata.Sample); err != nil || ok && !visit(sample) {
			return err
		}
	}
}

// SampleSpan returns the times of the first and last samples, at the cost of a pass over the recording.
func (s *Source) SampleSpan() (first, last uint64, err error) {
	first = math.MaxUint64
	err = s.EachSample(func(sample *perfdata.Sample) bool {
		if sample.Time != 0 {
			first, last = min(first, sample.Time), max(last, sample.Time)
		}
		return true
	})
	switch {
	case err != nil:
		return 0, 0, err
	case last == 0:
		return 0, 0, errors.New("no sample says its time: record with perf record --timestamp")
	}
	return first, last, nil
}

// LastRecordTime returns the time of the newest record that can be read, at the cost of a pass over the recording.
func (s *Source) LastRecordTime() (last uint64) {
	r, err := s.Reopen()
	if err != nil {
		return 0
	}
	defer r.Close()
	r.IncludeSwitches()
	for record, err := r.Next(); err == nil; record, err = r.Next() {
		last = max(last, record.When().Time)
	}
	return last
}
