package ptrace

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// ErrTraced means that a thread has a tracer, of which it can have only one.
var ErrTraced = errors.New("it is already traced")

// explainRefusal finds out why a thread couldn't be seized: the kernel has one
// error for nearly every cause.
func explainRefusal(tid int, refusal error) error {
	if !errors.Is(refusal, unix.EPERM) && !errors.Is(refusal, unix.EACCES) {
		return exitedOr(refusal)
	}
	target, err := readStatus(tid)
	if err != nil {
		return exitedOr(err)
	}
	self, err := readStatus(os.Getpid())
	if err != nil {
		return refusal
	}
	switch {
	case target.kernel:
		return errors.New("it is a kernel thread, which has no user stack")
	case target.exited() || !target.hasMemory:
		return ErrExited
	case target.tgid == self.tgid:
		return errors.New("a process can't stop its own threads")
	case target.tracer != 0:
		if tracer, err := readStatus(target.tracer); err == nil {
			return fmt.Errorf("%w by process %d (%s): detach that first", ErrTraced, tracer.tgid, tracer.name)
		}
		return ErrTraced
	}
	scope, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope") // missing without Yama
	return fmt.Errorf("permission denied: %s", remedy(&self, &target, strings.TrimSpace(string(scope))))
}

// remedy says what keeps one process from tracing another, given Yama's setting.
func remedy(self, target *status, scope string) string {
	const privileged = "as root or with CAP_SYS_PTRACE"
	switch {
	case scope == "3":
		return "kernel.yama.ptrace_scope is 3, which forbids all tracing: set it lower and reboot"
	case self.capabilities&(1<<unix.CAP_SYS_PTRACE) != 0:
		return "a seccomp filter, a security module or a user namespace forbids ptrace here, even with CAP_SYS_PTRACE"
	}
	if uid, ok := stranger(self.uids, target.uids); ok {
		return fmt.Sprintf("it belongs to user %s: run as that user, %s", uid, privileged)
	}
	if gid, ok := stranger(self.gids, target.gids); ok {
		return fmt.Sprintf("it belongs to group %s: run in that group, %s", gid, privileged)
	}
	if scope == "1" || scope == "2" {
		return fmt.Sprintf("kernel.yama.ptrace_scope is %s: set it to 0 with sysctl, or run %s", scope, privileged)
	}
	return "it is not dumpable, has more capabilities, or a sandbox forbids ptrace: run " + privileged
}

// stranger returns one of the target's IDs that is not the tracer's real ID.
func stranger(self, target []string) (id string, found bool) {
	if i := slices.IndexFunc(target, func(id string) bool { return len(self) > 0 && id != self[0] }); i >= 0 {
		return target[i], true
	}
	return "", false
}
