package overview

import "github.com/perfrep/perfrep/perfdata"

// addTopology adds the lines of perf report -I.
func (c *comments) addTopology(h *perfdata.Header) {
	if len(h.Siblings.Sockets)+len(h.CPUs)+len(h.NUMANodes)+len(h.Caches) == 0 {
		c.add("topology : not recorded; perf record stores it")
	}
	for _, cpus := range h.Siblings.Sockets {
		c.add("sibling sockets : %s", cpus)
	}
	for _, cpus := range h.Siblings.Dies {
		c.add("sibling dies    : %s", cpus)
	}
	for _, cpus := range h.Siblings.Threads {
		c.add("sibling threads : %s", cpus)
	}
	for i, cpu := range h.CPUs {
		if len(h.Siblings.Dies) > 0 {
			c.add("CPU %d: Core ID %d, Die ID %d, Socket ID %d", i, cpu.Core, cpu.Die, cpu.Socket)
		} else {
			c.add("CPU %d: Core ID %d, Socket ID %d", i, cpu.Core, cpu.Socket)
		}
	}
	for _, node := range h.NUMANodes {
		c.add("node%d meminfo  : total = %d kB, free = %d kB", node.ID, node.TotalKB, node.FreeKB)
		c.add("node%d cpu list : %s", node.ID, node.CPUs)
	}
	if len(h.Caches) > 0 {
		c.add("CPU cache info:")
	}
	for _, cache := range h.Caches {
		c.add(" L%d %-15s %8s [%s]", cache.Level, cache.Type, cache.Size, cache.CPUs)
	}
}
