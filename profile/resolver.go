package profile

import (
	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/unwind"
)

// A resolver leads from a sample's thread and address to a file and an offset.
// Each worker has one, so it needs no lock.
type resolver struct {
	opts     *Options
	timeline *dso.Timeline
	files    *fileSet

	tasks [taskCacheSize]task
	known map[*dso.File]*sampledFile
	byID  denseMap[uint32, *sampledFile] // as far as this resolver has met them

	unwinds map[unwind.End]uint64
	largest denseMap[int, largestSample] // by event
}

// A task is a resolver's cache of one thread's view, and of what it found there.
type task struct {
	pid, tid int32
	version  dso.Version
	view     dso.View

	thread   threadID         // the sink's number for the thread; 0 until it has given one
	contexts [4]recentContext // by event, so that events which alternate keep theirs

	// mappings are the mappings used last, as a thread mostly stays within a few.
	// guesses tells by some bits of an address which of them to try first.
	mappings [8]cachedMapping
	guesses  [64]uint8
	oldest   uint8

	callers callers

	viewNumber uint32 // in the sink's [branchCache]; 0 until it has given one
}

// taskCacheSize is more than the number of threads that run at once on most machines.
const taskCacheSize = 256

// holds reports whether t's view is right for a sample. It may err towards no.
func (t *task) holds(s *perfdata.Sample, j *job) bool {
	time := j.clock.ofSample(s.Moment).Time
	return t.tid == s.TID && t.pid == s.PID && t.version == j.version && t.view.From < time && time < t.view.To
}

// taskFor returns the slot for a sample's thread, which may hold another.
func (r *resolver) taskFor(s *perfdata.Sample) *task { return &r.tasks[uint32(s.TID)%taskCacheSize] }

func (r *resolver) refresh(t *task, s *perfdata.Sample, j *job) {
	view := r.timeline.At(s.PID, s.TID, j.clock.ofSample(s.Moment), j.version)
	*t = task{pid: s.PID, tid: s.TID, version: j.version, view: view, callers: t.callers.emptied()}
}

// A cachedMapping is a mapping, in the form that finds a place quickest.
type cachedMapping struct {
	start  perfdata.Address
	size   uint64
	offset dso.Offset
	mask   dso.Offset // 0 for a file whose addresses all count as one
	region region
}

func (mapping *cachedMapping) holds(mode perfdata.CPUMode, address perfdata.Address) bool {
	return uint64(address-mapping.start) < mapping.size && mapping.region.mode() == mode
}

func (mapping *cachedMapping) fileOffset(address perfdata.Address) dso.Offset {
	return mapping.offset + dso.Offset(address-mapping.start)
}

// offsetOf returns the offset that an address is counted for.
func (mapping *cachedMapping) offsetOf(address perfdata.Address) dso.Offset {
	return mapping.fileOffset(address) & mapping.mask
}

func (t *task) guess(address perfdata.Address) *uint8 {
	return &t.guesses[(address>>22^address>>41)%perfdata.Address(len(t.guesses))]
}

func (t *task) likelyMapping(address perfdata.Address) *cachedMapping {
	return &t.mappings[*t.guess(address)%uint8(len(t.mappings))]
}

// mappingOf returns the task's mapping of an address.
func (r *resolver) mappingOf(t *task, mode perfdata.CPUMode, address perfdata.Address) *cachedMapping {
	if mapping := t.likelyMapping(address); mapping.holds(mode, address) {
		return mapping
	}
	for i := range t.mappings {
		if t.mappings[i].holds(mode, address) {
			*t.guess(address) = uint8(i)
			return &t.mappings[i]
		}
	}
	m := t.view.Find(mode, address)
	s := r.known[m.File]
	if s == nil {
		s = r.files.get(m.File)
		r.known[m.File] = s
		r.byID.set(s.id, s)
	}
	mapping := &t.mappings[t.oldest]
	*t.guess(address), t.oldest = t.oldest, (t.oldest+1)%uint8(len(t.mappings))
	*mapping = cachedMapping{start: m.Start, size: uint64(m.End - m.Start), offset: m.Offset, region: regionOf(s, mode)}
	if s.named {
		mapping.mask = ^mapping.mask
	}
	return mapping
}

// fileOf returns the file of a region that this resolver has met.
func (r *resolver) fileOf(at region) *sampledFile { return r.byID[at.fileID()] }

func (r *resolver) isMapped(t *task, mode perfdata.CPUMode, address perfdata.Address) bool {
	return r.fileOf(r.mappingOf(t, mode, address).region).file != nil
}

// modeOr tells whose an address is, for one that comes without a mode. Where nothing is mapped, it returns unmapped.
func (r *resolver) modeOr(unmapped perfdata.CPUMode, t *task, address perfdata.Address) perfdata.CPUMode {
	switch {
	case r.isMapped(t, perfdata.ModeUser, address):
		return perfdata.ModeUser
	case r.isMapped(t, perfdata.ModeKernel, address):
		return perfdata.ModeKernel
	}
	return unmapped
}

// modeWithin returns the mode of an address that a sample carries.
func (r *resolver) modeWithin(s *perfdata.Sample, t *task, address perfdata.Address) perfdata.CPUMode {
	return r.modeOr(s.Mode, t, address)
}
