package record

import (
	"os"

	"golang.org/x/sys/unix"
)

// A pinning moves the calling thread, which must be locked, between CPUs. Go
// can't set a child's affinity before exec, so the child inherits this thread's.
type pinning struct {
	allowed unix.CPUSet
	cpu     int
}

// newPinning takes the last of the allowed CPUs, since the first tends to serve more interrupts.
func newPinning() (*pinning, error) {
	p := &pinning{cpu: -1}
	if err := unix.SchedGetaffinity(0, &p.allowed); err != nil {
		return nil, os.NewSyscallError("sched_getaffinity", err)
	}
	for left := p.allowed.Count(); left > 0; {
		if p.cpu++; p.allowed.IsSet(p.cpu) {
			left--
		}
	}
	return p, nil
}

func (p *pinning) enter() error {
	var only unix.CPUSet
	only.Set(p.cpu)
	return setAffinity(&only)
}

func (p *pinning) leave() {
	others := p.allowed
	others.Clear(p.cpu)
	_ = setAffinity(&others) // fails if there are none
}

func (p *pinning) restore() error { return setAffinity(&p.allowed) }

func setAffinity(cpus *unix.CPUSet) error {
	return os.NewSyscallError("sched_setaffinity", unix.SchedSetaffinity(0, cpus))
}
