//go:build !linux

package main

import "errors"

func (*stackCommand) takeStacks(int) ([]threadStack, error) {
	return nil, errors.New("perfrep stack works only on Linux")
}
