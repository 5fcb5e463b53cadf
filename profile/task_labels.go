package profile

import (
	"errors"
	"math"
	"slices"

	"github.com/perfrep/perfrep/perfdata"
)

// MappingSizeLabel returns the label "dso_size": the size of the mapping that holds the sampled
// instruction, or 0 where nothing was mapped. Only [Read] and a [Stream] can work that out, so Value gives 0.
func MappingSizeLabel() Label {
	return Label{Name: "dso_size", kind: mappingSizeLabel, Value: func(*perfdata.Sample) uint64 { return 0 }}
}

// CgroupNamespaceLabel returns the label "cgroup_id": the sampled thread's [dso.View.CgroupNamespace].
// Only [Read] and a [Stream] can work that out, so Value gives 0, for unknown. A recording
// without namespace records is refused.
func CgroupNamespaceLabel() Label {
	return Label{
		Name: "cgroup_id", kind: cgroupNamespaceLabel, Value: func(*perfdata.Sample) uint64 { return 0 },
		Start: func(h *perfdata.Header) error {
			if !slices.ContainsFunc(h.Events, func(e *perfdata.Event) bool { return e.Flags&perfdata.FlagNamespaces != 0 }) {
				return errors.New("the recording doesn't say the threads' namespaces: record with perf record --namespaces")
			}
			return nil
		},
	}
}

// mappingSize returns the size of the mapping that a sample fell in, or 0 if that is unknown.
func (r *resolver) mappingSize(t *task, s *perfdata.Sample) uint64 {
	mapping := r.mappingOf(t, s.Mode, s.IP)
	// Old versions of perf record map the kernel over nearly the whole address space.
	if r.fileOf(mapping.region).file == nil || mapping.size > math.MaxInt64 {
		return 0
	}
	return mapping.size
}
