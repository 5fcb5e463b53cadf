package record

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/bits"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/perfrep/perfrep/internal/text/suggest"
)

// findTracepoints replaces each tracepoint among the events by those that its name matches.
func (r *Recorder) findTracepoints() error {
	if !slices.ContainsFunc(r.options.Events, func(e Event) bool { return e.kind == tracepoint }) {
		return nil
	}
	dir, err := findTracefs(readText("/proc/self/mounts"))
	if err != nil {
		return err
	}
	var events []Event
	for _, event := range r.options.Events {
		matches := []Event{event}
		if event.kind == tracepoint {
			if matches, err = dir.expand(event); err != nil {
				return err
			}
		}
		events = append(events, matches...)
	}
	r.options.Events, r.options.SampleCPU = events, true // perf's tools for tracepoints expect the CPU
	r.tracingData, err = dir.tracingData(events)
	return err
}

// A tracefs is the folder in which the kernel describes its tracepoints.
type tracefs string

func findTracefs(mounts string) (tracefs, error) {
	var dir string
	for line := range strings.Lines(mounts) {
		switch words := strings.Fields(line); {
		case len(words) < 3:
		case words[2] == "tracefs":
			return tracefs(words[1]), nil
		case words[2] == "debugfs":
			dir = filepath.Join(words[1], "tracing") // the kernel mounts it there on first use
		}
	}
	if dir == "" {
		return "", errors.New("tracepoints need tracefs, which isn't mounted; mount it with: sudo mount -t tracefs nodev /sys/kernel/tracing")
	}
	return tracefs(dir), nil
}

func (dir tracefs) read(name string) ([]byte, error) {
	data, err := os.ReadFile(filepath.Join(string(dir), name))
	if errors.Is(err, fs.ErrPermission) {
		return nil, fmt.Errorf("tracepoints are described in %s, which this user may not read; run perfrep with sudo", dir)
	}
	return data, err
}

func (dir tracefs) expand(pattern Event) ([]Event, error) {
	list, err := dir.read("available_events")
	if err != nil {
		return nil, err
	}
	names := strings.Fields(string(list))
	var events []Event
	for _, name := range names {
		if matches, _ := path.Match(pattern.tracepoint, name); !matches { // a bad pattern matches nothing
			continue
		}
		id, err := dir.read(tracepointFile(name, "id"))
		if err != nil {
			return nil, err
		}
		event := pattern
		event.tracepoint, event.name = name, name+strings.TrimPrefix(pattern.name, pattern.tracepoint)
		if event.config, err = strconv.ParseUint(strings.TrimSpace(string(id)), 10, 64); err != nil {
			return nil, fmt.Errorf("the ID of %s: %w", name, err)
		}
		events = append(events, event)
	}
	if len(events) > 0 {
		return events, nil
	}
	if meant, ok := suggest.Typo(pattern.tracepoint, names); ok {
		return nil, fmt.Errorf("this kernel has no tracepoint %s; did you mean %s?", pattern.tracepoint, meant)
	}
	return nil, fmt.Errorf("this kernel has no tracepoint %s; %s/available_events lists them", pattern.tracepoint, dir)
}

func tracepointFile(name, file string) string {
	system, point, _ := strings.Cut(name, ":")
	return filepath.Join("events", system, point, file)
}

// tracingData describes the tracepoints among the events, as the start of a
// trace-cmd.dat(5) file of version 6 does. perf decodes their fields by it.
func (dir tracefs) tracingData(events []Event) ([]byte, error) {
	order := binary.NativeEndian
	data := []byte("\x17\x08\x44tracing0.6\x00")
	data = append(data, byte(order.Uint16([]byte{1, 0})>>8), bits.UintSize/8) // 1 for big-endian; the size of a long
	data = order.AppendUint32(data, uint32(os.Getpagesize()))
	var err error
	appendFile := func(name string) {
		text, readErr := dir.read(name)
		data, err = append(order.AppendUint64(data, uint64(len(text))), text...), cmp.Or(err, readErr)
	}
	for _, name := range []string{"header_page", "header_event"} {
		data = append(data, name+"\x00"...)
		appendFile("events/" + name)
	}
	systems := map[string][]string{}
	for _, e := range events {
		if system, _, ok := strings.Cut(e.tracepoint, ":"); ok && !slices.Contains(systems[system], e.tracepoint) {
			systems[system] = append(systems[system], e.tracepoint)
		}
	}
	data = order.AppendUint32(data, 0) // ftrace's own events
	data = order.AppendUint32(data, uint32(len(systems)))
	for _, system := range slices.Sorted(maps.Keys(systems)) {
		data = order.AppendUint32(append(data, system+"\x00"...), uint32(len(systems[system])))
		for _, name := range systems[system] {
			appendFile(tracepointFile(name, "format"))
		}
	}
	texts, _ := dir.read("printk_formats") // without them, a field that points to a constant string shows its address
	data = order.AppendUint32(data, 0)     // kallsyms
	data = append(order.AppendUint32(data, uint32(len(texts))), texts...)
	return order.AppendUint64(data, 0), err // the names of processes
}
