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
	TypeFork              RecordType = 7
	TypeSample            RecordType = 9
	TypeMmap2             RecordType = 10
	TypeLostSamples       RecordType = 13
	TypeKSymbol           RecordType = 17
	TypeCallchainDeferred RecordType = 22
	TypeFinishedRound     RecordType = 68
	TypeAuxtrace          RecordType = 71

	typeAttr        RecordType = 64
	typeTracingData RecordType = 66
	typeBuildID     RecordType = 67
	typeEventUpdate RecordType = 78
	typeFeature     RecordType = 80
	typeCompressed  RecordType = 81
	typeCompressed2 RecordType = 83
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
