package listing

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/perfrep/perfrep/internal/format/script"
	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/perfdata"
)

// A task is a thread, as it was when it or the recording ended.
type task struct {
	threadID
	comm     string
	parent   *task
	children []*task
	memory   *addressSpace
}

// A taskTree follows the records of tasks, which it must get in order of time.
type taskTree struct {
	all   []*task
	byTID map[int32]*task // the latest to have each
}

// Tasks writes the tree of a recording's threads as perf report --tasks does and,
// if mmaps is set, the mappings of each.
func Tasks(w io.Writer, r *perfdata.Reader, mmaps bool) error {
	var records []*perfdata.Other
	var hasTasks, hasMappings bool
	err := visitNonSamples(r, func(other *perfdata.Other) {
		switch record := other.Decoded.(type) {
		case *perfdata.Comm, *perfdata.Fork:
			records, hasTasks = append(records, other), true
		case *perfdata.Mmap:
			if hasTasks = hasTasks || record.PID > 0; mmaps && record.PID > 0 {
				records, hasMappings = append(records, other), true
			}
		}
	})
	switch {
	case err != nil:
		return err
	case mmaps && !hasMappings:
		return errors.New("--mmaps: it has no mappings of processes: record a program with perf record, and without --synth=no")
	case !hasTasks:
		return errors.New("--tasks: it has no records of tasks: record a program with perf record, and without --synth=no")
	}
	slices.SortFunc(records, func(a, b *perfdata.Other) int { return a.Compare(b.Moment) })
	tree := taskTree{byTID: map[int32]*task{}}
	tree.find(0, 0).comm = "swapper"
	for _, record := range records {
		tree.apply(record, r.Header())
	}
	return tree.write(w)
}

func (tree *taskTree) apply(other *perfdata.Other, h *perfdata.Header) {
	switch r := other.Decoded.(type) {
	case *perfdata.Comm:
		t := tree.find(r.PID, r.TID)
		if t.comm = r.Name; r.Exec {
			t.memory = new(addressSpace)
		}
	case *perfdata.Fork:
		tree.fork(r)
	case *perfdata.Mmap:
		tree.find(r.PID, r.TID).memory.add(r, script.Permissions(other, h))
	}
}

// find returns a thread, which is new if no record has told of it.
func (tree *taskTree) find(pid, tid int32) *task {
	if t := tree.byTID[tid]; t != nil && t.pid == pid {
		return t
	}
	return tree.add(pid, tid)
}

func (tree *taskTree) add(pid, tid int32) *task {
	t := &task{threadID: threadID{pid, tid}, memory: new(addressSpace)}
	if tid != pid {
		t.memory = tree.find(pid, pid).memory
	}
	tree.all, tree.byTID[tid] = append(tree.all, t), t
	return t
}

func (tree *taskTree) fork(r *perfdata.Fork) {
	parent := tree.find(r.ParentPID, r.ParentTID)
	if r.Existing { // its children may have been described before it
		if t := tree.find(r.PID, r.TID); !parent.descendsFrom(t) {
			t.parent = parent
		}
		return
	}
	t := tree.add(r.PID, r.TID)
	if t.parent, t.comm = parent, parent.comm; r.PID == r.TID {
		*t.memory = *parent.memory
	}
}

func (t *task) descendsFrom(ancestor *task) bool {
	for t != nil && t != ancestor {
		t = t.parent
	}
	return t != nil
}

func (tree *taskTree) write(w io.Writer) error {
	slices.SortStableFunc(tree.all, func(a, b *task) int { return cmp.Compare(a.tid, b.tid) })
	for _, t := range tree.all {
		if t.parent != nil {
			t.parent.children = append(t.parent.children, t)
		}
	}
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "# %8s %8s %8s  %s\n", "pid", "tid", "ppid", "comm")
	for _, t := range tree.all {
		if t.parent == nil && t.tid == 0 { // the root of all
			t.write(out, 0)
		} else if t.parent == nil {
			t.write(out, 1)
		}
	}
	return out.Flush()
}

// maxIndent keeps a long chain of forks from giving ever longer lines.
const maxIndent = 100

func (t *task) write(w io.Writer, depth int) {
	const mappingIndent = 32
	parent := int32(-1)
	if t.parent != nil {
		parent = t.parent.tid
	}
	fmt.Fprintf(w, "  %8d %8d %8d |%*s%s\n", t.pid, t.tid, parent, depth, "", cmp.Or(printable.String(t.comm), fmt.Sprint(":", t.tid)))
	for _, part := range t.memory.visible() {
		fmt.Fprintf(w, "%*s%v\n", mappingIndent+depth, "", part)
	}
	for _, child := range t.children {
		child.write(w, min(depth+1, maxIndent))
	}
}
