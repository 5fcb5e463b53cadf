package report

import (
	"cmp"
	"strconv"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// branchKeys returns the keys of branch records. Any of them makes a report count branches.
func branchKeys() []fieldInfo {
	from := addressOf(func(s *perfdata.Sample) perfdata.Address { return branchOf(s).From })
	to := addressOf(func(s *perfdata.Sample) perfdata.Address { return branchOf(s).To })
	keys := []fieldInfo{
		fileKeyAt(from, "dso_from", "Source Shared Object"),
		fileKeyAt(to, "dso_to", "Target Shared Object"),
		branchSymbolKey(from, "symbol_from", "Source Symbol"),
		branchSymbolKey(to, "symbol_to", "Target Symbol"),
		symbolKeyAt(from, "addr_from", "Source Address", true),
		symbolKeyAt(to, "addr_to", "Target Address", true),
		lineKeyAt(from, "srcline_from", "From Source:Line"),
		lineKeyAt(to, "srcline_to", "To Source:Line"),
		branchFlagKey("mispredict", "Branch Mispredicted", perfdata.BranchPredicted|perfdata.BranchMispredicted, "N/A",
			map[perfdata.BranchFlag]string{perfdata.BranchPredicted: "N", perfdata.BranchMispredicted: "Y"}),
		branchFlagKey("abort", "Transaction abort", perfdata.BranchAborted, ".", map[perfdata.BranchFlag]string{perfdata.BranchAborted: "A"}),
		branchFlagKey("in_tx", "Branch in transaction", perfdata.BranchInTransaction, ".", map[perfdata.BranchFlag]string{perfdata.BranchInTransaction: "T"}),
		cyclesKey(),
	}
	for i := range keys {
		keys[i].useBranches(profile.EachBranch)
	}
	blocks := []fieldInfo{
		symbolKeyAt(to, "block_start", "Block Start", true), symbolKeyAt(from, "block_end", "Block End", true),
		averageKey(cyclesKey(), "avg_cycles", "Avg Cycles"), ipcKey(),
	}
	for i := range blocks {
		blocks[i].useBranches(profile.EachBlock)
	}
	// perf fills the column with this key where it has no branches to work from.
	noIPC := fieldInfo{name: "ipc_null", title: "IPC", label: func(*Options) profile.Label { return constantLabel("-") }}
	return append(append(keys, blocks...), noIPC)
}

func (info *fieldInfo) useBranches(use profile.BranchUse) {
	also, plain := info.needs, info.label
	info.label = func(o *Options) profile.Label {
		label := plain(o)
		label.OfBranch = true
		return label
	}
	info.needs = func(o *profile.Options) {
		if o.Branches != profile.EachBlock { // a block has the flags of the branch that ends it
			o.Branches = use
		}
		if also != nil {
			also(o)
		}
	}
}

// branchOf returns a sample's newest branch, which under [profile.EachBranch] is its only one.
func branchOf(s *perfdata.Sample) perfdata.Branch {
	if len(s.Branches) == 0 {
		return perfdata.Branch{}
	}
	return s.Branches[0]
}

func branchFlagsOf(s *perfdata.Sample) perfdata.BranchFlag {
	if len(s.BranchFlags) == 0 {
		return 0
	}
	return s.BranchFlags[0]
}

// branchSymbolKey gives an address where nothing was mapped perf's mark for an unknown mode.
func branchSymbolKey(at addressLabel, name, title string) fieldInfo {
	key := symbolKeyAt(at, name, title, false)
	key.label = at.named(func(o *Options, f *profile.Frame) profile.LabelValue {
		value := o.symbolValue(f, false)
		if f.File == nil {
			value.Number = 'H'
		}
		return value
	})
	return key
}

func branchFlagKey(name, title string, mask perfdata.BranchFlag, otherwise string, words map[perfdata.BranchFlag]string) fieldInfo {
	return fieldInfo{name: name, title: title, label: func(*Options) profile.Label {
		return profile.Label{
			Value: func(s *perfdata.Sample) uint64 { return uint64(branchFlagsOf(s) & mask) },
			Text: func(flags uint64, _ *dso.Timeline) string {
				return cmp.Or(words[perfdata.BranchFlag(flags)], otherwise)
			},
		}
	}}
}

func cyclesKey() fieldInfo {
	const name = "cycles"
	return fieldInfo{
		name: name, title: "Basic Block Cycles",
		label: func(*Options) profile.Label {
			return profile.Label{Value: func(s *perfdata.Sample) uint64 { return uint64(branchFlagsOf(s).Cycles()) }}
		},
		isNumber: always,
		cell: func(b []byte, r *Row, _ *textTable) []byte {
			if cycles := r.names.label(r.namedOrigin(), name).Number; cycles > 0 {
				return strconv.AppendUint(b, cycles, 10)
			}
			return append(b, '-')
		},
	}
}
