//go:build !linux

package stackcmd

import "errors"

func (*Command) takeStacks(int) ([]threadStack, error) {
	return nil, errors.New("perfrep stack works only on Linux")
}
