//go:build !linux

package pairs

import (
	"os"
	"syscall"
)

// Recording needs Linux, so no command starts on this system.

func newSession() *syscall.SysProcAttr { return nil }

func signalSession(int, os.Signal) {}
