//go:build !linux

package testenv

import "errors"

func openPerfEvent(bool) error { return errors.New("perf_event_open needs Linux") }
