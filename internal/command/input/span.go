package input

import (
	"slices"

	"github.com/perfrep/perfrep/internal/waits"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// Span returns the time of the first sample, and the part of the recording that --time leaves.
// It needs Reread. It returns false for samples without times, and for several recordings, whose clocks may differ.
func (in *Recordings) Span(h *perfdata.Header) (firstSample uint64, span profile.TimeRange, ok bool) {
	if in.merged != nil {
		return 0, span, false
	}
	first, last, err := in.sampleSpan(h)
	if err != nil {
		return 0, span, false
	}
	span = profile.TimeRange{From: first, To: last}
	if waits.Recorded(h) { // the last wait may end long after the last sample
		span.To = max(last, in.Source.LastRecordTime())
	}
	if ranges := in.Times.Ranges(first, last); len(ranges) > 0 {
		var bounds []uint64
		for _, r := range ranges {
			bounds = append(bounds, r.From, r.To)
		}
		span = profile.TimeRange{From: max(span.From, slices.Min(bounds)), To: min(span.To, slices.Max(bounds))}
	}
	return first, span, span.From < span.To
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
