// Package ptrace stops a thread of another process for a moment and reads its
// registers. It works on Linux, for x86-64 and arm64.
//
// It sends no signal and never waits for a thread with wait(2), which would take
// a pending signal out of the kernel's hands. So a thread resumes just as it was
// even if this process is killed at the worst time.
package ptrace
