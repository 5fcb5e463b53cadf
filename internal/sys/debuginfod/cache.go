package debuginfod

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/perfrep/perfrep/internal/sys/mmap"
)

// A cache is a folder with a file ID/ARTIFACT for each download, and an empty
// one for each request that found nothing.
type cache string

func cacheDir() (string, error) {
	if dir := os.Getenv("DEBUGINFOD_CACHE_PATH"); dir != "" {
		return dir, nil
	}
	home, err := os.UserHomeDir()
	if err == nil {
		legacy := filepath.Join(home, ".debuginfod_client_cache")
		if _, err := os.Stat(legacy); err == nil {
			return legacy, nil
		}
	}
	parent := os.Getenv("XDG_CACHE_HOME")
	if parent == "" && err != nil {
		return "", fmt.Errorf("no folder for the cache: %w", err)
	}
	return filepath.Join(cmp.Or(parent, filepath.Join(home, ".cache")), "debuginfod_client"), nil
}

func (c cache) entry(id []byte, kind Artifact) string {
	return filepath.Join(string(c), hex.EncodeToString(id), string(kind))
}

func (c cache) isRecentMiss(entry string) bool {
	info, err := os.Stat(entry)
	return err == nil && info.Size() == 0 && time.Since(info.ModTime()) < c.missLifetime()
}

func (c cache) missLifetime() time.Duration {
	var text []byte
	if f, err := mmap.OpenRegular(filepath.Join(string(c), "cache_miss_s")); err == nil { // optional
		defer f.Close()
		text, _ = io.ReadAll(io.LimitReader(f, 64)) // what can't be read is no number
	}
	n, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64)
	if err != nil {
		return 10 * time.Minute
	}
	return seconds(max(n, 0))
}

// noteMiss is only an economy, so it may fail. It leaves alone a file that
// another program has just downloaded.
func noteMiss(entry string) {
	if info, err := os.Stat(entry); err == nil && info.Size() == 0 {
		_ = os.Remove(entry)
	}
	if f, err := os.OpenFile(entry, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); err == nil {
		_ = f.Close()
	}
}

// store puts what write writes at entry, whole and verified or not at all.
func store(entry string, write func(*os.File) error, verify func(path string) error) error {
	dir := filepath.Dir(entry)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	f, err := os.CreateTemp(dir, filepath.Base(entry)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	if err := cmp.Or(write(f), f.Close()); err != nil {
		return err
	}
	if err := verify(f.Name()); err != nil {
		return err
	}
	return os.Rename(f.Name(), entry)
}
