package perfdata

// offCPUTime is the time that perf record --off-cpu gives the sums that it writes at
// the end, each a nanosecond after the last.
const offCPUTime = 1<<64 - 1<<32

// isOffCPU reports whether an event's samples come from perf record --off-cpu, in the
// form that it has had since Linux 6.16. Earlier ones are ordinary samples.
func isOffCPU(e *Event) bool {
	const bpfOutput = 10
	return e.Type == pmuSoftware && e.Config == bpfOutput && e.Name == "offcpu-time" && e.has(SampleRaw)
}

// decodeOffCPU takes a sample's thread, period, call chain and cgroup from its raw data.
// A BPF program wrote the record as the thread woke, so its other fields are those of
// the task that ran before. It reports whether the data is whole.
func (d *decoder) decodeOffCPU(s *Sample) bool {
	f := &fields{order: d.order, rest: s.Raw}
	s.PID, s.TID, s.Period = int32(f.u32()), int32(f.u32()), f.u64()
	s.Callchain = appendWords(s.Callchain[:0], f, f.u64())
	s.Cgroup = f.u64()
	if s.IP = 0; len(s.Callchain) > 1 && s.Callchain[0] == ContextUser {
		s.Mode, s.IP = ModeUser, s.Callchain[1]
	}
	return !f.short
}
