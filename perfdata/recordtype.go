package perfdata

import "strconv"

// RecordType is the kind of a record: the kernel's below 64, the recorder's own from there.
type RecordType uint32

// The record types that this package decodes or acts on.
const (
	TypeMmap              RecordType = 1
	TypeLost              RecordType = 2
	TypeComm              RecordType = 3
	TypeExit              RecordType = 4
	TypeThrottle          RecordType = 5
	typeUnthrottle        RecordType = 6
	TypeFork              RecordType = 7
	typeRead              RecordType = 8
	TypeSample            RecordType = 9
	TypeMmap2             RecordType = 10
	TypeLostSamples       RecordType = 13
	TypeSwitch            RecordType = 14
	TypeSwitchCPUWide     RecordType = 15
	typeNamespaces        RecordType = 16
	TypeKSymbol           RecordType = 17
	TypeCgroup            RecordType = 19
	TypeCallchainDeferred RecordType = 22
	TypeFinishedRound     RecordType = 68
	TypeAuxtraceInfo      RecordType = 70
	TypeAuxtrace          RecordType = 71
	TypeStatConfig        RecordType = 75

	typeAttr         RecordType = 64
	typeTracingData  RecordType = 66
	typeBuildID      RecordType = 67
	typeEventUpdate  RecordType = 78
	typeFeature      RecordType = 80
	typeCompressed   RecordType = 81
	typeFinishedInit RecordType = 82
	typeCompressed2  RecordType = 83
)

var typeNames = [...]string{
	1: "MMAP", "LOST", "COMM", "EXIT", "THROTTLE", "UNTHROTTLE", "FORK", "READ", "SAMPLE", "MMAP2",
	"AUX", "ITRACE_START", "LOST_SAMPLES", "SWITCH", "SWITCH_CPU_WIDE", "NAMESPACES", "KSYMBOL",
	"BPF_EVENT", "CGROUP", "TEXT_POKE", "AUX_OUTPUT_HW_ID", "CALLCHAIN_DEFERRED",
	64: "ATTR", "EVENT_TYPE", "TRACING_DATA", "BUILD_ID", "FINISHED_ROUND", "ID_INDEX",
	"AUXTRACE_INFO", "AUXTRACE", "AUXTRACE_ERROR", "THREAD_MAP", "CPU_MAP", "STAT_CONFIG", "STAT",
	"STAT_ROUND", "EVENT_UPDATE", "TIME_CONV", "FEATURE", "COMPRESSED", "FINISHED_INIT",
	"COMPRESSED2", "BPF_METADATA", "SCHEDSTAT_CPU", "SCHEDSTAT_DOMAIN",
}

// String returns the name that perf gives the type, without PERF_RECORD_.
func (t RecordType) String() string {
	if t.known() {
		return typeNames[t]
	}
	return "UNKNOWN(" + strconv.FormatUint(uint64(t), 10) + ")"
}

func (t RecordType) known() bool { return t < RecordType(len(typeNames)) && typeNames[t] != "" }

func (t RecordType) isCompressed() bool { return t == typeCompressed || t == typeCompressed2 }

func (t RecordType) isSwitch() bool { return t == TypeSwitch || t == TypeSwitchCPUWide }

// isSimpleperf reports whether a type is in the range that simpleperf takes its own from.
func (t RecordType) isSimpleperf() bool { return t >= 1<<15 && t < 1<<15+64 }

// sizes returns the least and the greatest size of a type's records.
func (t RecordType) sizes() (least, most int) {
	const trailer = 48 // with all of its fields
	switch t {
	case TypeMmap:
		return 41, maxRecordSize
	case TypeMmap2:
		return 73, maxRecordSize
	case TypeComm, TypeLostSamples, typeCompressed2, typeFeature:
		return 16, maxRecordSize
	case TypeLost, TypeKSymbol, TypeCallchainDeferred:
		return 24, maxRecordSize
	case TypeFork, TypeExit:
		return 24, 32 + trailer
	case TypeFinishedRound:
		return recordHeaderSize, recordHeaderSize
	case TypeAuxtrace:
		return 48, 48
	case typeTracingData:
		return 12, 16
	}
	return recordHeaderSize, maxRecordSize
}
