//go:build !linux

package main

import "errors"

func dropFromPageCache(string) error { return errors.New("a cold page cache needs Linux") }
