package perfdata

// A CPUTopology places a logical CPU in its machine. An ID is -1 for a CPU that
// was offline, and Die is 0 where the recording tells of no dies.
type CPUTopology struct{ Core, Die, Socket int }

// Siblings lists the CPUs of each socket, die and core, in the kernel's form: "0-3,8".
type Siblings struct{ Sockets, Dies, Threads []string }

// A NUMANode is a group of CPUs and the memory that is nearest to them.
type NUMANode struct {
	ID              int
	TotalKB, FreeKB uint64
	CPUs            string // such as "0-3,8"
}

// A Cache is one of the machine's CPU caches, as sysfs describes it.
type Cache struct {
	Level, LineSize, Sets, Ways int
	Type                        string // "Data", "Instruction" or "Unified"
	Size                        string // such as "32K"
	CPUs                        string // those that share it
}

const cacheVersion = 1

// readTopology reads a section that grew twice: by the IDs of cores and sockets, and then by dies.
func readTopology(h *Header, f *fields) {
	h.Siblings = Siblings{Sockets: readList(f, f.sizedString), Threads: readList(f, f.sizedString)}
	h.CPUs = nil
	if h.CPUsPresent <= 0 || h.CPUsPresent > len(f.rest)/8 {
		return
	}
	h.CPUs = make([]CPUTopology, h.CPUsPresent)
	for i := range h.CPUs {
		h.CPUs[i] = CPUTopology{Core: int(f.i32()), Socket: int(f.i32())}
	}
	dies := *f // what follows may be padding, which mustn't cost the rest
	siblings := readList(&dies, dies.sizedString)
	if len(siblings) == 0 || len(h.CPUs) > len(dies.rest)/4 {
		return
	}
	h.Siblings.Dies = siblings
	for i := range h.CPUs {
		h.CPUs[i].Die = int(dies.i32())
	}
}

func (e *encoder) topology(h *Header) {
	writeList(e, h.Siblings.Sockets, e.sizedString)
	writeList(e, h.Siblings.Threads, e.sizedString)
	for _, cpu := range h.CPUs {
		e.u32(uint32(cpu.Core), uint32(cpu.Socket))
	}
	if len(h.CPUs) > 0 && len(h.Siblings.Dies) > 0 {
		writeList(e, h.Siblings.Dies, e.sizedString)
		for _, cpu := range h.CPUs {
			e.u32(uint32(cpu.Die))
		}
	}
}

func readNUMANodes(f *fields) []NUMANode {
	return readList(f, func() NUMANode {
		return NUMANode{ID: int(f.i32()), TotalKB: f.u64(), FreeKB: f.u64(), CPUs: f.sizedString()}
	})
}

func (e *encoder) numaNodes(nodes []NUMANode) {
	writeList(e, nodes, func(node NUMANode) {
		e.u32(uint32(node.ID))
		e.u64(node.TotalKB, node.FreeKB)
		e.sizedString(node.CPUs)
	})
}

func readCaches(f *fields) []Cache {
	if f.u32() != cacheVersion {
		return nil
	}
	return readList(f, func() Cache {
		return Cache{
			Level: int(f.i32()), LineSize: int(f.i32()), Sets: int(f.i32()), Ways: int(f.i32()),
			Type: f.sizedString(), Size: f.sizedString(), CPUs: f.sizedString(),
		}
	})
}

func (e *encoder) caches(caches []Cache) {
	e.u32(cacheVersion)
	writeList(e, caches, func(c Cache) {
		e.u32(uint32(c.Level), uint32(c.LineSize), uint32(c.Sets), uint32(c.Ways))
		e.sizedString(c.Type)
		e.sizedString(c.Size)
		e.sizedString(c.CPUs)
	})
}
