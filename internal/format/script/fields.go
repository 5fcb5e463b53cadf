package script

import (
	"github.com/perfrep/perfrep/perfdata"
)

// A fieldSet is the columns of a sample's line.
type fieldSet uint64

const (
	fieldComm fieldSet = 1 << iota
	fieldPID
	fieldTID
	fieldCPU
	fieldMisc
	fieldTimeOfDay
	fieldTime
	fieldPeriod
	fieldEvent
	fieldTrace
	fieldAddr
	fieldDataSource
	fieldWeight
	fieldInstructionLatency
	fieldRetireLatency
	fieldCgroup
	fieldIP
	fieldSymbol
	fieldSymbolOffset
	fieldDSO
	fieldDSOOffset
	fieldSourceLine
	fieldIntrRegs
	fieldUserRegs
	fieldBranches
	fieldBranchSymbols
	fieldBranchOffsets
	fieldPhysAddr
	fieldDataPageSize
	fieldCodePageSize
)

// The fields that few lines have, which one test passes over.
const (
	fieldsBeforeCode = fieldAddr | fieldDataSource | fieldWeight | fieldInstructionLatency | fieldRetireLatency | fieldCgroup
	fieldsAfterCode  = fieldIntrRegs | fieldUserRegs | branchFields | fieldPhysAddr | fieldDataPageSize | fieldCodePageSize
	branchFields     = fieldBranches | fieldBranchSymbols | fieldBranchOffsets
)

func (s fieldSet) has(fields fieldSet) bool { return s&fields != 0 }

// A fieldInfo is a word of --fields, and what a recording must have for it.
type fieldInfo struct {
	name   string
	field  fieldSet
	needs  perfdata.SampleField // any of these
	option string               // of perf record, which gives it
}

const weights = perfdata.SampleWeight | perfdata.SampleWeightStruct

var fieldInfos = []fieldInfo{
	{name: "comm", field: fieldComm},
	{"pid", fieldPID, perfdata.SampleTID, ""},
	{"tid", fieldTID, perfdata.SampleTID, ""},
	{"cpu", fieldCPU, perfdata.SampleCPU, "--sample-cpu"},
	{name: "misc", field: fieldMisc},
	{"tod", fieldTimeOfDay, perfdata.SampleTime, "-T"},
	{"time", fieldTime, perfdata.SampleTime, "-T"},
	{name: "period", field: fieldPeriod},
	{name: "event", field: fieldEvent},
	{name: "trace", field: fieldTrace},
	{"addr", fieldAddr, perfdata.SampleAddr, "-d"},
	{"data_src", fieldDataSource, perfdata.SampleDataSrc, "-d"},
	{"weight", fieldWeight, weights, "-W"},
	{"ins_lat", fieldInstructionLatency, perfdata.SampleWeightStruct, "-W"},
	{"retire_lat", fieldRetireLatency, perfdata.SampleWeightStruct, "-W"},
	{"cgroup", fieldCgroup, perfdata.SampleCgroup, "--all-cgroups"},
	{"ip", fieldIP, perfdata.SampleIP, ""},
	{name: "sym", field: fieldSymbol},
	{name: "symoff", field: fieldSymbolOffset},
	{name: "dso", field: fieldDSO},
	{name: "dsoff", field: fieldDSOOffset},
	{name: "srcline", field: fieldSourceLine},
	{"iregs", fieldIntrRegs, perfdata.SampleIntrRegs, "-I"},
	{"uregs", fieldUserRegs, perfdata.SampleUserRegs, "--user-regs"},
	{"brstack", fieldBranches, perfdata.SampleBranchStack, "-b"},
	{"brstacksym", fieldBranchSymbols, perfdata.SampleBranchStack, "-b"},
	{"brstackoff", fieldBranchOffsets, perfdata.SampleBranchStack, "-b"},
	{"phys_addr", fieldPhysAddr, perfdata.SamplePhysAddr, "--phys-data"},
	{"data_page_size", fieldDataPageSize, perfdata.SampleDataPageSize, "--data-page-size"},
	{"code_page_size", fieldCodePageSize, perfdata.SampleCodePageSize, "--code-page-size"},
}

// lackingFields are the rest of perf's. Most are for hardware traces.
const lackingFields = "flags bpf-output brstackinsn brstackinsnlen brstackdisasm brcntr callindent insn insnlen disasm synth metric srccode ipc machine_pid vcpu"

// FieldNames returns the words of --fields.
func FieldNames() (names []string) {
	for _, info := range fieldInfos {
		names = append(names, info.name)
	}
	return names
}
