package record

import (
	"os"

	"golang.org/x/sys/unix"
)

// An affinity moves the calling thread, which must be locked, between CPUs. Go
// can't set a child's affinity before exec, so the child inherits this thread's.
type affinity struct {
	allowed unix.CPUSet
	cpu     int
}

// newAffinity takes the last of the allowed CPUs, since the first tends to serve more interrupts.
func newAffinity() (*affinity, error) {
	a := &affinity{cpu: -1}
	if err := unix.SchedGetaffinity(0, &a.allowed); err != nil {
		return nil, os.NewSyscallError("sched_getaffinity", err)
	}
	for left := a.allowed.Count(); left > 0; {
		if a.cpu++; a.allowed.IsSet(a.cpu) {
			left--
		}
	}
	return a, nil
}

// enter moves the thread onto the chosen CPU.
func (a *affinity) enter() error { return moveToCPU(a.cpu) }

// leave moves the thread off it, to leave the CPU to the child.
func (a *affinity) leave() {
	others := a.allowed
	others.Clear(a.cpu)
	_ = setAffinity(&others) // fails if there are none
}

func (a *affinity) restore() error { return setAffinity(&a.allowed) }

func moveToCPU(cpu int) error {
	var only unix.CPUSet
	only.Set(cpu)
	return setAffinity(&only)
}

func setAffinity(cpus *unix.CPUSet) error {
	return os.NewSyscallError("sched_setaffinity", unix.SchedSetaffinity(0, cpus))
}
