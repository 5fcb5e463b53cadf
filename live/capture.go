//go:build linux && (amd64 || arm64)

package live

// capture stores its caller's position, and returns the size of the goroutine's
// stack from belowSP under the stack pointer to its top. If that fits, it copies
// it. Assembly that makes no call is never preempted, so the two agree.
//
//go:noescape
func capture(at *position, stack []byte) (size int)
