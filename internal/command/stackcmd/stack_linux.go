package stackcmd

import (
	"cmp"
	"errors"
	"os/signal"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/perfrep/perfrep/internal/sys/ptrace"
	"github.com/perfrep/perfrep/live"
	"github.com/perfrep/perfrep/unwind"
)

// How long a thread gets to stop. Threads often hang together, as on a lost file
// server, so the timeout halves with each that does.
const (
	stopTimeout    = time.Second
	minStopTimeout = 20 * time.Millisecond
)

// takeStacks walks all stacks first, so that they are close in time, and names them after.
func (s *Command) takeStacks(pid int) ([]threadStack, error) {
	signal.Ignore(syscall.SIGTSTP) // Ctrl-Z would suspend a stopped thread along with perfrep
	threads, err := ptrace.Threads(pid)
	if err != nil {
		return nil, err
	}
	process, err := s.openProcess(threads)
	if err != nil {
		return nil, err
	}
	defer process.Close()
	stacks, err := walkThreads(process, threads)
	if err != nil {
		return nil, err
	}
	names := nameFrames(process, stacks)
	for i := range stacks {
		var frames []live.Frame
		for _, f := range stacks[i].frames {
			frames = append(frames, *names[f]...)
		}
		if !s.inline {
			frames = withoutInlined(frames)
		}
		stacks[i].frames = frames
	}
	return stacks, nil
}

// nameFrames returns the calls at each distinct frame. Most of the time goes to
// inflating debug sections, and a frame waits while another's is inflated, so
// many more are begun than there are CPUs.
func nameFrames(process *live.Process, stacks []threadStack) map[live.Frame]*[]live.Frame {
	names, slots := map[live.Frame]*[]live.Frame{}, make(chan struct{}, 64)
	var group sync.WaitGroup
	for _, stack := range stacks {
		for _, f := range stack.frames {
			if names[f] != nil {
				continue
			}
			calls := new([]live.Frame)
			names[f] = calls
			slots <- struct{}{}
			group.Go(func() {
				*calls = process.Name([]live.Frame{f})
				<-slots
			})
		}
	}
	group.Wait()
	return names
}

// openProcess opens a process by a thread that lives: one that has exited has no memory.
func (s *Command) openProcess(threads []ptrace.Thread) (*live.Process, error) {
	opts := live.Options{
		Memory: live.SharedCache, Refresh: true, MaxFrames: s.maxFrames, Inline: s.inline || s.lines, Search: s.search,
	}
	for _, thread := range threads {
		process, err := live.Open(thread.ID, opts)
		if err == nil {
			return process, nil
		}
		// A refusal to stop it comes with the better explanation.
		if why := ptrace.WhileStopped(thread.ID, stopTimeout, func(*unwind.Registers) {}); !errors.Is(why, ptrace.ErrExited) {
			return nil, cmp.Or(why, err)
		}
	}
	return nil, ptrace.ErrExited
}

// walkThreads stops one thread at a time. It fails if it can read none, unless
// one merely didn't stop: that is an answer too.
func walkThreads(process *live.Process, threads []ptrace.Thread) ([]threadStack, error) {
	stacks := make([]threadStack, len(threads))
	timeout, answered := stopTimeout, false
	var refusal error
	for i, thread := range threads {
		var frames []live.Frame
		var end unwind.End
		err := ptrace.Briefly(thread.ID, timeout, func(regs *unwind.Registers) {
			process.Clear()
			frames, end = process.Unwind(nil, regs)
		})
		stack := &stacks[i]
		stack.tid, stack.name = thread.ID, thread.Name
		switch {
		case err == nil:
			stack.frames, stack.end, answered = frames, end, true
		case errors.Is(err, ptrace.ErrExited):
			stack.exited = true
		case errors.Is(err, ptrace.ErrTimeout):
			stack.err, answered, timeout = err, true, max(timeout/2, minStopTimeout)
		default:
			stack.err, refusal = err, cmp.Or(refusal, err)
		}
	}
	if !answered {
		return nil, cmp.Or(refusal, ptrace.ErrExited)
	}
	return stacks, nil
}

// withoutInlined drops inlined calls. The function that holds them takes the
// innermost line, which is that of the address.
func withoutInlined(frames []live.Frame) []live.Frame {
	for i := 1; i < len(frames); i++ {
		if inner := frames[i-1]; inner.Inlined {
			frames[i].Source, frames[i].Line = inner.Source, inner.Line
		}
	}
	return slices.DeleteFunc(frames, func(f live.Frame) bool { return f.Inlined })
}
