package ptrace

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// A Thread is one thread of a process.
type Thread struct {
	ID   int
	Name string
}

// Threads lists the threads of a process: the one asked for, then the others by ID.
func Threads(pid int) ([]Thread, error) {
	entries, err := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid))
	if isGone(err) {
		return nil, errors.New("no such process")
	} else if err != nil {
		return nil, err
	}
	var threads []Thread
	for _, entry := range entries {
		tid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if s, err := readStatus(tid); err == nil {
			threads = append(threads, Thread{tid, s.name})
		} else if !isGone(err) {
			return nil, err
		}
	}
	rank := func(t Thread) int {
		if t.ID == pid {
			return 0
		}
		return t.ID
	}
	slices.SortFunc(threads, func(a, b Thread) int { return cmp.Compare(rank(a), rank(b)) })
	return threads, nil
}

// A status is what /proc/TID/status tells of a thread.
type status struct {
	name         string
	state        byte
	tgid, tracer int
	uids, gids   []string // real, effective and saved
	capabilities uint64   // the effective ones
	hasMemory    bool     // which kernel threads and exiting ones lack
	kernel       bool     // older kernels don't say
}

func (s *status) exited() bool { return s.state == 'Z' || s.state == 'X' }

var unescapeName = strings.NewReplacer(`\\`, `\`, `\n`, "\n")

func readStatus(tid int) (status, error) {
	var s status
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", tid))
	for line := range strings.Lines(string(text)) {
		key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ":\t")
		if value == "" {
			continue
		}
		switch key {
		case "Name":
			s.name = unescapeName.Replace(value)
		case "State":
			s.state = value[0]
		case "Tgid":
			s.tgid, _ = strconv.Atoi(value)
		case "TracerPid":
			s.tracer, _ = strconv.Atoi(value)
		case "Uid":
			s.uids = firstIDs(value)
		case "Gid":
			s.gids = firstIDs(value)
		case "CapEff":
			s.capabilities, _ = strconv.ParseUint(value, 16, 64)
		case "VmSize":
			s.hasMemory = true
		case "Kthread":
			s.kernel = value == "1"
		}
	}
	return s, err
}

func firstIDs(list string) []string {
	ids := strings.Fields(list)
	return ids[:min(len(ids), 3)]
}

func isGone(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ESRCH) }

func exitedOr(err error) error {
	if isGone(err) {
		return ErrExited
	}
	return err
}
