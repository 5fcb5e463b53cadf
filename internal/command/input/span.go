package input

import (
	"slices"

	"github.com/perfrep/perfrep/internal/waits"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// Spans returns the time of the first sample, and the parts of the recording that --time leaves, in order.
// It needs Reread. There are none for samples without times, or for several recordings, whose clocks may differ.
func (in *Recordings) Spans(h *perfdata.Header) (firstSample uint64, spans []profile.TimeRange) {
	if in.merged != nil {
		return 0, nil
	}
	first, last, err := in.sampleSpan(h)
	end := last
	if waits.Recorded(h) { // the last wait may end long after the last sample
		end = max(last, in.Source.LastRecordTime())
	}
	if err != nil || first == end {
		return 0, nil
	}
	return first, slices.Collect(keptTimes(in.Times.Ranges(first, last)).Clip(profile.TimeRange{From: first, To: end}))
}

// sampleSpan returns the times of the first and last samples, which cost a pass over the recording where its header lacks them.
func (in *Recordings) sampleSpan(h *perfdata.Header) (first, last uint64, err error) {
	if h.FirstSample < h.LastSample {
		return h.FirstSample, h.LastSample, nil
	}
	return in.Source.SampleSpan()
}

// timeRanges resolves --time.
func (in *Recordings) timeRanges(h *perfdata.Header) ([]profile.TimeRange, error) {
	if !in.Times.IsRelative() {
		return in.Times.Ranges(0, 0), nil
	}
	first, last, err := in.sampleSpan(h)
	return in.Times.Ranges(first, last), err
}
