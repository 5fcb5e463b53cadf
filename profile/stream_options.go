package profile

// Options returns those that the stream was made with. It applies their CPUs and
// Times only to samples, and leaves the records of [Stream.OnRecord] to the caller.
func (s *Stream) Options() Options { return *s.pl.opts }
