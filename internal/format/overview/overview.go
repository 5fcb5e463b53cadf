// Package overview describes a recording as a whole, in the layouts of perf
// report's --header and --stats.
package overview

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/perfdata"
)

// Header returns a comment line for each fact that h states.
func Header(h *perfdata.Header) string { return header(h, false) }

// HeaderWithTopology is Header with the machine's sockets, cores, NUMA nodes and caches.
func HeaderWithTopology(h *perfdata.Header) string { return header(h, true) }

func header(h *perfdata.Header, topology bool) string {
	var c comments
	c.add("========")
	if !h.Modified.IsZero() {
		c.add("captured on    : %s", h.Modified.UTC().Format(time.ANSIC))
	}
	addIfSet(&c, "hostname : %s", h.Hostname)
	addIfSet(&c, "os release : %s", h.OSRelease)
	addIfSet(&c, "perf version : %s", h.PerfVersion)
	addIfSet(&c, "arch : %s", h.Arch)
	addIfSet(&c, "nrcpus online : %d", h.CPUsOnline)
	addIfSet(&c, "nrcpus avail : %d", h.CPUsPresent)
	addIfSet(&c, "cpudesc : %s", h.CPUDesc)
	addIfSet(&c, "cpuid : %s", h.CPUID)
	addIfSet(&c, "total memory : %d kB", h.MemoryKB)
	addIfSet(&c, "cmdline : %s", strings.Join(h.Cmdline, " "))
	for _, event := range h.Events {
		c.add("event : %s", describeEvent(event))
	}
	if topology {
		c.addTopology(h)
	}
	addIfSet(&c, "pmu mappings: %s", join(h.PMUs, ", ", func(pmu perfdata.PMU) string {
		return fmt.Sprintf("%s = %d", pmu.Name, pmu.Type)
	}))
	for _, g := range h.Groups {
		if g.Leader >= 0 && g.Size > 0 && g.Size <= len(h.Events)-g.Leader {
			c.add("group: %s{%s}", g.Name, join(h.Events[g.Leader:][:g.Size], ",", func(e *perfdata.Event) string { return e.Name }))
		}
	}
	if h.LastSample != 0 {
		c.add("time of first sample : %s", seconds(h.FirstSample))
		c.add("time of last sample : %s", seconds(h.LastSample))
		c.add("sample duration : %10.3f ms", float64(int64(h.LastSample-h.FirstSample))/1e6)
	}
	addIfSet(&c, "compressed : Zstd, level = %d", h.ZstdLevel)
	if wall := h.ClockWall; !wall.IsZero() {
		c.add("reference time: %s = %s (TOD) = %d.%09d", wall.UTC().Format("2006-01-02 15:04:05.000000"),
			seconds(uint64(wall.UnixNano())), h.ClockTime/1e9, h.ClockTime%1e9)
	}
	c.add("========")
	c.add("")
	return c.String()
}

type comments struct{ strings.Builder }

func (c *comments) add(format string, args ...any) {
	c.WriteString(strings.TrimRight("# "+printable.String(fmt.Sprintf(format, args...)), " ") + "\n")
}

func addIfSet[T comparable](c *comments, format string, value T) {
	var zero T
	if value != zero {
		c.add(format, value)
	}
}

func seconds(ns uint64) string { return fmt.Sprintf("%d.%06d", ns/1e9, ns%1e9/1e3) }

func join[T any](items []T, separator string, text func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, separator)
}

// sampleFieldNames names the bits of [perfdata.SampleField].
const sampleFieldNames = "IP TID TIME ADDR READ CALLCHAIN ID CPU PERIOD STREAM_ID RAW BRANCH_STACK REGS_USER STACK_USER " +
	"WEIGHT DATA_SRC IDENTIFIER TRANSACTION REGS_INTR PHYS_ADDR AUX CGROUP DATA_PAGE_SIZE CODE_PAGE_SIZE WEIGHT_STRUCT"

func describeEvent(e *perfdata.Event) string {
	var fields []string
	for bit, name := range strings.Fields(sampleFieldNames) {
		if e.SampleFields&(1<<bit) != 0 {
			fields = append(fields, name)
		}
	}
	ids := join(e.IDs, ", ", func(id uint64) string { return strconv.FormatUint(id, 10) })
	var text strings.Builder
	fmt.Fprintf(&text, "name = %s, id = { %s }, type = %d, config = %#x, { sample_period, sample_freq } = %d, sample_type = %s",
		e.Name, ids, e.Type, e.Config, e.Period, strings.Join(fields, "|"))
	for _, flag := range []struct {
		bit  perfdata.EventFlag
		name string
	}{
		{perfdata.FlagInherit, "inherit"},
		{perfdata.FlagExcludeUser, "exclude_user"},
		{perfdata.FlagExcludeKernel, "exclude_kernel"},
		{perfdata.FlagExcludeHV, "exclude_hv"},
		{perfdata.FlagFreq, "freq"},
		{perfdata.FlagSampleIDAll, "sample_id_all"},
		{perfdata.FlagExcludeHost, "exclude_host"},
		{perfdata.FlagExcludeGuest, "exclude_guest"},
	} {
		if e.Flags&flag.bit != 0 {
			fmt.Fprintf(&text, ", %s = 1", flag.name)
		}
	}
	return text.String()
}
