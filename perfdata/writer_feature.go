package perfdata

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
)

// encodeFeatures returns a section for each field of h that is set.
func encodeFeatures(h *Header) (map[feature][]byte, error) {
	if len(h.CPUs) > 0 && len(h.CPUs) != h.CPUsPresent {
		return nil, fmt.Errorf("the header has the topology of %d CPUs, but CPUsPresent is %d", len(h.CPUs), h.CPUsPresent)
	}
	sections := map[feature][]byte{}
	e := &encoder{order: byteOrder{h.BigEndian}}
	add := func(bit feature, stated bool, body func()) {
		if stated {
			e.data = nil
			body()
			sections[bit] = e.data
		}
	}
	for bit, text := range textFeatures(h) {
		add(bit, *text != "", func() { e.sizedString(*text) })
	}
	add(featureCPUCount, h.CPUsPresent != 0, func() { e.u32(uint32(h.CPUsPresent), uint32(h.CPUsOnline)) })
	add(featureTopology, len(h.CPUs)+len(h.Siblings.Sockets) > 0, func() { e.topology(h) })
	add(featureNUMA, len(h.NUMANodes) > 0, func() { e.numaNodes(h.NUMANodes) })
	add(featureCaches, len(h.Caches) > 0, func() { e.caches(h.Caches) })
	add(featureMemory, h.MemoryKB != 0, func() { e.u64(h.MemoryKB) })
	add(featureSampleTime, h.LastSample != 0, func() { e.u64(h.FirstSample, h.LastSample) })
	add(featureCmdline, len(h.Cmdline) > 0, func() { writeList(e, h.Cmdline, e.sizedString) })
	add(featurePMUs, len(h.PMUs) > 0, func() {
		writeList(e, h.PMUs, func(pmu PMU) {
			e.u32(pmu.Type)
			e.sizedString(pmu.Name)
		})
	})
	add(featureBranches, slices.ContainsFunc(h.Events, func(e *Event) bool { return e.has(SampleBranchStack) }), func() {})
	add(featureCPUCaps, h.BranchDepth != 0, func() {
		e.u32(1)
		e.sizedString(branchesCapability)
		e.sizedString(strconv.Itoa(h.BranchDepth))
	})
	add(featureGroups, len(h.Groups) > 0, func() {
		writeList(e, h.Groups, func(group Group) {
			e.sizedString(cmp.Or(group.Name, anonymousGroup))
			e.u32(uint32(group.Leader), uint32(group.Size))
		})
	})
	add(featureCompressed, h.ZstdLevel != 0, func() {
		const version, algorithmZstd, ratio = 0, 1, 1
		e.u32(version, algorithmZstd, uint32(h.ZstdLevel), ratio, inflatedSize)
	})
	add(featureClock, !h.ClockWall.IsZero(), func() {
		const version = 1
		e.u32(version, uint32(h.Events[0].ClockID))
		e.u64(uint64(h.ClockWall.UnixNano()), h.ClockTime)
	})
	add(featureEventDesc, true, func() { e.eventNames(h.Events) })
	var err error
	add(featureBuildID, len(h.BuildIDs) > 0, func() {
		for _, entry := range h.BuildIDs {
			err = errors.Join(err, e.buildID(entry))
		}
	})
	return sections, err
}

func writeList[T any](e *encoder, items []T, write func(T)) {
	e.u32(uint32(len(items)))
	for _, item := range items {
		write(item)
	}
}

func (e *encoder) eventNames(events []*Event) {
	e.u32(uint32(len(events)), attrSize)
	for _, event := range events {
		e.attr(event)
		e.u32(uint32(len(event.IDs)))
		e.sizedString(cmp.Or(event.Name, derivedName(event, nil)))
		e.u64(event.IDs...)
	}
}

func (e *encoder) buildID(entry FileID) error {
	const hostPID = -1
	if err := checkBuildID(entry.BuildID, entry.Path); err != nil {
		return err
	}
	return e.record(typeBuildID, uint16(entry.Mode)|bitIf[uint16](!entry.Padded, miscBuildIDSized), func() {
		e.i32(hostPID)
		e.padded([]byte(entry.BuildID), maxBuildIDSize)
		e.padded([]byte{byte(len(entry.BuildID))}, 4)
		e.padded([]byte(entry.Path), roundUp(len(entry.Path)+1+4, 8)-4) // keeps the record's size a multiple of 8
	})
}
