package debuginfod

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/perfrep/perfrep/internal/sys/mmap"
	"github.com/perfrep/perfrep/internal/sys/safefile"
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

func (c cache) entry(id []byte, name string) string {
	return filepath.Join(string(c), hex.EncodeToString(id), name)
}

// sourceEntryName is the name that elfutils 0.188 gives a source file, if every file system can take that.
func sourceEntryName(path string) string {
	const maxNameLength = 255
	name := "source" + strings.NewReplacer("/", "##", "#", "#_").Replace(path)
	if len(name) > maxNameLength || strings.ContainsAny(name, "\x00\\:") {
		return fmt.Sprintf("source-%x", sha256.Sum256([]byte(path)))
	}
	return name
}

func (c cache) isRecentMiss(entry string) bool {
	info, err := os.Stat(entry)
	return err == nil && info.Mode().IsRegular() && info.Size() == 0 &&
		time.Since(info.ModTime()).Abs() < c.duration("cache_miss_s", defaultMissLifetime)
}

const defaultMissLifetime = 10 * time.Minute

// duration reads the seconds in a control file.
func (c cache) duration(name string, fallback time.Duration) time.Duration {
	var text []byte
	if f, err := mmap.OpenRegular(filepath.Join(string(c), name)); err == nil { // optional
		defer f.Close()
		text, _ = io.ReadAll(io.LimitReader(f, 64)) // what can't be read is no number
	}
	n, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64)
	if err != nil {
		return fallback
	}
	return seconds(max(n, 0))
}

// noteMiss leaves alone a file that another program has just downloaded.
func noteMiss(entry string) {
	if info, err := os.Stat(entry); err == nil && info.Size() == 0 {
		_ = os.Remove(entry)
	}
	createNew(entry, "")
}

// createNew writes a file that is only an economy, so it may fail.
func createNew(path, text string) {
	if f, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); err == nil {
		_, _ = f.WriteString(text)
		_ = f.Close()
	}
}

// store puts what write writes at entry, whole and verified or not at all.
func store(entry string, write func(io.Writer) error, verify func(path string) error) error {
	if err := os.MkdirAll(filepath.Dir(entry), 0o700); err != nil {
		return err
	}
	f, err := safefile.CreateBeside(entry, 0o600)
	if err != nil {
		return err
	}
	defer f.Discard()
	if err := write(f); err != nil {
		return err
	}
	if err := verify(f.File.Name()); err != nil {
		return err
	}
	return f.Commit()
}
