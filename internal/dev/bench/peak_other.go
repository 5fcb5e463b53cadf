//go:build !unix

package main

import "os"

func peakResident(*os.ProcessState) int64 { return 0 }
