package perfdata

import (
	"bytes"
	"cmp"
	"errors"
	"strconv"
	"time"
)

// A feature is an optional section of the header, by its bit number.
type feature uint64

const (
	featureTracingData feature = 1
	featureBuildID     feature = 2
	featureHostname    feature = 3
	featureOSRelease   feature = 4
	featureVersion     feature = 5
	featureArch        feature = 6
	featureCPUCount    feature = 7
	featureCPUDesc     feature = 8
	featureCPUID       feature = 9
	featureMemory      feature = 10
	featureCmdline     feature = 11
	featureEventDesc   feature = 12
	featureTopology    feature = 13
	featureNUMA        feature = 14
	featureBranches    feature = 15
	featurePMUs        feature = 16
	featureGroups      feature = 17
	featureCaches      feature = 20
	featureSampleTime  feature = 21
	featureDirectory   feature = 24
	featureCompressed  feature = 27
	featureCPUCaps     feature = 28
	featureClock       feature = 29
	featurePMUCaps     feature = 31
)

// anonymousGroup is the name that perf stores for a group without one.
const anonymousGroup = "{anon_group}"

// textFeatures returns the fields of h that are one string each.
func textFeatures(h *Header) map[feature]*string {
	return map[feature]*string{
		featureHostname: &h.Hostname, featureOSRelease: &h.OSRelease, featureVersion: &h.PerfVersion,
		featureArch: &h.Arch, featureCPUDesc: &h.CPUDesc, featureCPUID: &h.CPUID,
	}
}

// readFeature adds a feature section to the header. A section that is unknown
// or doesn't parse is left out: layouts have changed between versions of perf,
// and no sample depends on one.
func (r *Reader) readFeature(bit feature, data []byte) {
	f := &fields{order: r.order, rest: data}
	switch bit {
	case featureTracingData:
		r.keepTracingData(bytes.Clone(data))
	case featureBuildID:
		if !r.addBuildIDs(data) {
			r.damage.add(errors.New("the table of build IDs has a broken entry; the IDs from there on are lost"))
		}
	case featureEventDesc:
		r.readEventNames(f)
	case featureGroups:
		r.groups = readList(f, func() Group {
			group := Group{Name: f.sizedString(), Leader: int(f.i32()), Size: int(f.i32())}
			if group.Name == anonymousGroup {
				group.Name = ""
			}
			return group
		})
		r.stale = true
	case featureSimpleperfFile, featureSimpleperfMeta, featureSimpleperfFile2:
		if !r.header.Pipe { // simpleperf writes no pipes
			r.readSimpleperfFeature(bit, f)
		}
	case featureDirectory:
		r.directory = true
	default:
		changed := r.header
		if readInfoFeature(&changed, bit, f); !f.short {
			r.header = changed
		}
	}
}

// readInfoFeature reads a feature that only describes the recording.
func readInfoFeature(h *Header, bit feature, f *fields) {
	switch bit {
	case featureCPUCount:
		h.CPUsPresent, h.CPUsOnline = int(f.i32()), int(f.i32())
	case featureTopology:
		readTopology(h, f)
	case featureNUMA:
		h.NUMANodes = readNUMANodes(f)
	case featureCaches:
		h.Caches = readCaches(f)
	case featureMemory:
		h.MemoryKB = f.u64()
	case featureCmdline:
		h.Cmdline = readList(f, f.sizedString)
	case featurePMUs:
		h.PMUs = readList(f, func() PMU { return PMU{Type: f.u32(), Name: f.sizedString()} })
	case featureSampleTime:
		h.FirstSample, h.LastSample = f.u64(), f.u64()
	case featureCompressed:
		f.bytes(8) // version and algorithm
		h.ZstdLevel = int(f.i32())
	case featureCPUCaps:
		h.BranchDepth = readBranchDepth(f)
	case featurePMUCaps: // a hybrid CPU has a PMU for each kind of core
		for n := f.u32(); n > 0 && !f.short; n-- {
			h.BranchDepth = cmp.Or(h.BranchDepth, readBranchDepth(f))
			f.sizedString() // its name
		}
	case featureClock:
		f.bytes(8) // version and clock ID
		h.ClockWall, h.ClockTime = time.Unix(0, int64(f.u64())).UTC(), f.u64()
	default:
		if text := textFeatures(h)[bit]; text != nil {
			*text = f.sizedString()
		}
	}
}

// branchesCapability is the file in a PMU's caps folder that has [Header.BranchDepth].
const branchesCapability = "branches"

// readBranchDepth reads one PMU's capabilities.
func readBranchDepth(f *fields) (depth int) {
	for n := f.u32(); n > 0 && !f.short; n-- {
		if name, value := f.sizedString(), f.sizedString(); name == branchesCapability {
			parsed, _ := strconv.ParseUint(value, 10, 16)
			depth = int(parsed)
		}
	}
	return depth
}

// readList reads a count and that many items, or returns nil if they aren't all there.
func readList[T any](f *fields, item func() T) []T {
	var items []T
	for n := f.u32(); n > 0 && !f.short; n-- {
		items = append(items, item())
	}
	if f.short {
		return nil
	}
	return items
}

func (r *Reader) readEventNames(f *fields) {
	count, size := f.u32(), f.u32()
	for i := range int(min(count, maxEvents)) {
		f.bytes(uint64(size))
		ids, name := f.u32(), f.sizedString()
		if f.array(uint64(ids), 8); f.short {
			return
		}
		r.names[i], r.stale = name, true
	}
}

// addBuildIDs reads a run of BUILD_ID records, and reports whether all were valid.
func (r *Reader) addBuildIDs(data []byte) bool {
	const idAt, pathAt = recordHeaderSize + 4, recordHeaderSize + 4 + 24
	for len(data) >= pathAt {
		misc, size := r.order.u16(data[4:]), int(r.order.u16(data[6:]))
		if size < pathAt || size > len(data) {
			return false
		}
		entry := FileID{Path: untilNUL(data[pathAt:size]), Mode: CPUMode(misc & miscModeMask), Padded: misc&miscBuildIDSized == 0}
		id := data[idAt:][:maxBuildIDSize]
		if !entry.Padded {
			id = id[:min(data[idAt+maxBuildIDSize], maxBuildIDSize)]
		}
		entry.BuildID = BuildID(id)
		r.header.BuildIDs = append(r.header.BuildIDs, entry)
		data = data[size:]
	}
	return len(data) == 0
}
