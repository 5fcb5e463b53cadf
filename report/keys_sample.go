package report

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

const socketKey = "socket"

// sampleKeys returns the keys of what any sample may carry.
func sampleKeys() []fieldInfo {
	return []fieldInfo{
		{
			name: "state", title: "State",
			// A profile of waits has its own values under this name. Any other sample is of a running thread.
			label: func(*Options) profile.Label { return constantLabel("running") },
		},
		{name: parentKey, title: "Parent symbol", usesSymbols: true, label: parentLabel, derive: parentOf},
		{
			name: "comm_nodigit", title: "CommandNoDigit",
			label: func(*Options) profile.Label { return constantLabel("") }, derive: commWithoutDigits,
		},
		{
			name: "addr", title: "Address", isNumber: always,
			label: func(*Options) profile.Label {
				return profile.Label{
					Value: func(s *perfdata.Sample) uint64 { return uint64(s.IP) },
					Text:  func(ip uint64, _ *dso.Timeline) string { return string(appendAddress(nil, ip, 1)) },
				}
			},
			width: func(*Row, *textTable) int { return addressWidth },
		},
		{name: "cgroup_id", title: "cgroup id (dev/inode)", label: cgroupNamespaceLabel},
		{
			name: socketKey, title: "Socket", label: socketLabel,
			cell: socketCell, width: titleWidth, isNumber: always,
		},
	}
}

func constantLabel(text string) profile.Label {
	return profile.Label{Value: func(*perfdata.Sample) uint64 { return 0 }, Text: func(uint64, *dso.Timeline) string { return text }}
}

var digits = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d+`) })

func commWithoutDigits(*Options, *profile.Profile) func(*profile.Sample) string {
	names := map[*profile.Thread]string{}
	return func(s *profile.Sample) string {
		if _, known := names[s.Thread]; !known {
			names[s.Thread] = digits().ReplaceAllLiteralString(s.Thread.Comm, "<N>")
		}
		return names[s.Thread]
	}
}

func cgroupNamespaceLabel(*Options) profile.Label {
	label := profile.CgroupNamespaceLabel()
	label.Text = func(id uint64, _ *dso.Timeline) string { return fmt.Sprintf("%d/%#x", id>>32, uint32(id)) }
	return label
}

func socketLabel(*Options) profile.Label {
	var cpus []perfdata.CPUTopology
	return profile.Label{
		Start: func(h *perfdata.Header) error {
			if cpus = h.CPUs; !records(h, perfdata.SampleCPU) {
				return errors.New("the samples don't say their CPU, so their socket is unknown: record with perf record --sample-cpu")
			}
			if len(cpus) == 0 {
				return errors.New("the recording doesn't say which socket each CPU is in: record with perf 4.4 or later")
			}
			return nil
		},
		Value: func(s *perfdata.Sample) uint64 {
			socket := -1
			if s.CPU >= 0 && int(s.CPU) < len(cpus) {
				socket = cpus[s.CPU].Socket
			}
			return uint64(socket)
		},
		Text: func(socket uint64, _ *dso.Timeline) string { return fmt.Sprintf("%.3d", int64(socket)) },
	}
}

// socketCell has perf's zeros, which fill all of the column but its first three places.
func socketCell(b []byte, r *Row, t *textTable) []byte {
	socket, _ := strconv.Atoi(r.names.label(r.namedOrigin(), socketKey).Text)
	width := t.widths[fieldOf(socketKey)]
	return fmt.Appendf(b, "%*.*d", width, max(width-3, 3), socket)
}

// records reports whether the samples of any event have any of some fields.
func records(h *perfdata.Header, fields perfdata.SampleField) bool {
	return slices.ContainsFunc(h.Events, func(e *perfdata.Event) bool { return e.SampleFields&fields != 0 })
}

func (nt *nameTable) filterSockets() error {
	sockets := nt.options.Filter.Sockets
	if len(sockets) == 0 {
		return nil
	}
	return nt.filterOrigins(func(o *namedOrigin) bool {
		socket, err := strconv.Atoi(nt.label(o, socketKey).Text)
		return err == nil && slices.Contains(sockets, socket)
	}, "no sample is from that socket: --sort socket shows which there are")
}
