//go:build !linux

package unwind

import "errors"

func (m *ProcessMemory) open() error { return errors.ErrUnsupported }

func (m *ProcessMemory) readSome([]byte, Address) (int, error) { return 0, errors.ErrUnsupported }
