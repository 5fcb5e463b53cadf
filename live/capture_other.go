//go:build !linux || !(amd64 || arm64)

package live

func capture(*position, []byte) (size int) { return 0 }
