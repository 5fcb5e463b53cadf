package record

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"

	"github.com/elastic/go-perf"
	"golang.org/x/sys/unix"
)

// An attachment is what a [Target] comes to at one moment.
type attachment struct {
	threadSet
	pids            []int
	leftOut, denied []int // as in [Result]
}

// findThreads lists all threads before any event is opened. A thread that
// starts later may inherit the events, and would be sampled twice if it were listed too.
func findThreads(target Target) (attachment, error) {
	var a attachment
	whole := map[int]bool{} // for each process, whether all its threads are sampled
	for _, tid := range target.TIDs {
		pid, err := checkAccess("thread", tid)
		if err != nil {
			return a, err
		}
		whole[pid] = false
	}
	var parents []int
	for _, id := range target.PIDs {
		pid, err := checkAccess("process", id)
		if err != nil {
			return a, err
		}
		whole[pid], parents = true, append(parents, pid)
	}
	for _, pid := range descendants(parents) {
		if !target.Children {
			a.leftOut = append(a.leftOut, pid)
		} else if _, err := checkAccess("process", pid); err == nil {
			whole[pid] = true
		} else if errors.Is(err, errDenied) {
			a.denied = append(a.denied, pid)
		}
	}
	a.pids = slices.Sorted(maps.Keys(whole))
	for _, pid := range a.pids {
		for _, tid := range threads(pid) {
			if whole[pid] || slices.Contains(target.TIDs, tid) {
				a.sampled = append(a.sampled, tid)
			} else {
				a.siblings = append(a.siblings, tid)
			}
		}
	}
	return a, nil
}

var errDenied = errors.New("can't sample")

// checkAccess returns the process that an ID belongs to, if it may be sampled.
func checkAccess(kind string, id int) (pid int, err error) {
	status := readStatus(id)
	if pid, err = strconv.Atoi(field(status, "Tgid")); err != nil {
		return 0, fmt.Errorf("there is no %s %d", kind, id)
	}
	candidates := []int{id}
	if kind == "process" {
		candidates = threads(pid) // its main thread may have ended
	}
	for _, tid := range candidates {
		event, err := perf.Open(&perf.Attr{
			Type: perf.SoftwareEvent, Config: uint64(perf.Dummy),
			Options: perf.Options{Disabled: true, ExcludeKernel: true, ExcludeHypervisor: true},
		}, tid, perf.AnyCPU, nil)
		switch {
		case err == nil:
			return pid, event.Close()
		case errors.Is(err, unix.ESRCH) || hasEnded(readStatus(tid)):
		case errors.Is(err, fs.ErrPermission):
			return 0, fmt.Errorf("%w %s %d: %s", errDenied, kind, id, whyDenied(status))
		default:
			return 0, err
		}
	}
	return 0, fmt.Errorf("%s %d has ended", kind, id)
}

func readStatus(id int) string { return readText(fmt.Sprintf("/proc/%d/status", id)) }

func hasEnded(status string) bool {
	state := field(status, "State")
	return state == "" || state[0] == 'Z' || state[0] == 'X'
}

// descendants returns the processes that descend from the given ones, other than those and this one.
func descendants(pids []int) []int {
	if len(pids) == 0 {
		return nil
	}
	children := map[int][]int{} // not every kernel has /proc/PID/task/TID/children
	for _, pid := range numberedEntries("/proc") {
		if parent, err := strconv.Atoi(field(readStatus(pid), "PPid")); err == nil && pid != os.Getpid() && !slices.Contains(pids, pid) {
			children[parent] = append(children[parent], pid)
		}
	}
	queue := slices.Clone(pids)
	for i := 0; i < len(queue); i++ {
		queue = append(queue, children[queue[i]]...)
		delete(children, queue[i])
	}
	return slices.DeleteFunc(queue[len(pids):], func(pid int) bool { return hasEnded(readStatus(pid)) && len(threads(pid)) <= 1 })
}

func threads(pid int) []int { return numberedEntries(fmt.Sprintf("/proc/%d/task", pid)) }

func numberedEntries(dir string) []int {
	entries, _ := os.ReadDir(dir) // a process that is gone has none
	var numbers []int
	for _, entry := range entries {
		if n, err := strconv.Atoi(entry.Name()); err == nil {
			numbers = append(numbers, n)
		}
	}
	return numbers
}
