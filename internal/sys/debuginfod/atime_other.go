//go:build !unix

package debuginfod

import (
	"errors"
	"time"
)

func accessTime(string) (time.Time, error) { return time.Time{}, errors.ErrUnsupported }
