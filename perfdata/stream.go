package perfdata

import "fmt"

// A stream is one sequence of records: a file's data section, a pipe, or a
// member of a directory.
type stream struct {
	name     string // set for the members of a directory
	plain    input
	inflated input // the records inside the compressed ones
	inflater *inflater

	ended     bool // plain has no more records
	truncated bool // and is known to lack its end
	rounds    roundTracker

	stoppedAt  string // where inflating had to stop, if it did
	uninflated int64  // the compressed bytes after that
}

func (s *stream) close() {
	s.plain.close()
	s.inflated.close()
	if s.inflater != nil {
		s.inflater.stop()
	}
}

// A roundTracker detects a pipe that was cut between two records. perf record follows all
// samples with the end of a round. perf inject doesn't, but it delays all records
// by a round, so its first round has no samples.
type roundTracker struct {
	ended        bool // a round has ended
	fromRecorder bool // the first round had samples
	open         bool // there are samples since the last end
}

func (r *roundTracker) add(c *Chunk) {
	r.open = r.open || c.Samples > 0
	if c.EndsRound {
		r.fromRecorder = r.fromRecorder || r.open && !r.ended
		r.ended, r.open = true, false
	}
}

func (r *roundTracker) isUnfinished() bool { return r.fromRecorder && r.open }

// nextInput returns the input of the current stream whose window starts with
// the next record, or nil at the stream's end.
func (r *Reader) nextInput() (*input, error) {
	for s := r.streams[0]; ; s.ended = true {
		if r.decoders > maxDecoders {
			return nil, fmt.Errorf("the recording changes its events more than %d times, which is the limit", maxDecoders)
		}
		if r.seekRecord(&s.inflated, !s.ended) {
			return &s.inflated, nil
		}
		if err := s.inflated.err; err != nil {
			r.closeGap(&s.inflated)
			r.damaged(&s.inflated, "it can't be inflated: %v", err)
			s.stopInflating(r.where(&s.plain))
		}
		if s.ended {
			r.noteEnd(s)
			return nil, s.plain.err
		}
		if r.seekRecord(&s.plain, false) {
			return &s.plain, nil
		}
	}
}

// noteEnd notes the losses that only show at a stream's end.
func (r *Reader) noteEnd(s *stream) {
	if s.uninflated > 0 {
		r.damage.add(fmt.Errorf("skipped the %d bytes of compressed records after %s, since each builds on all before it", s.uninflated, s.stoppedAt))
	}
	lacksRound := r.header.Pipe && r.records[typeFinishedInit] > 0 && s.rounds.isUnfinished()
	if !s.truncated && (lacksRound || s.inflater != nil && s.inflater.inBlock) {
		r.damaged(&s.plain, "the input ends in the middle of a round; any records after it are lost")
	}
}

// feed hands the payload of a compressed record to the inflater, which uses it
// up before the next plain record is read.
func (r *Reader) feed(from *input, payload []byte) {
	s := r.streams[0]
	switch {
	case from.isInflated():
		r.damage.malformed++
		return
	case s.stoppedAt != "":
		s.uninflated += int64(len(payload))
		return
	case s.inflater == nil:
		s.inflater = newInflater()
		s.inflated.stream = s.inflater
	}
	s.inflater.feed(payload)
	if from.file != nil {
		// Nothing else releases these pages, since no chunk refers to them.
		const step = 1 << 20
		if done := from.offset &^ (step - 1); done > from.offset-int64(len(payload)) && done > 0 {
			from.file.Evict(from.file.Data[done-step : done])
		}
	}
}

// stopInflating gives up on the compressed records. They are one zstd stream,
// which after a loss would still inflate, but to the wrong bytes.
func (s *stream) stopInflating(where string) {
	s.inflater.stop()
	s.inflated.close()
	s.inflater, s.inflated, s.stoppedAt = nil, input{}, where
}
