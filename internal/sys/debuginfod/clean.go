package debuginfod

import (
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/perfrep/perfrep/internal/sys/safefile"
)

// intervalFile also tells, by its date, when the cache was last cleaned.
const intervalFile = "cache_clean_interval_s"

const (
	defaultCleanInterval = 24 * time.Hour
	defaultMaxUnusedAge  = 7 * 24 * time.Hour
)

// cleanIfDue removes the files that have long gone unused. It is only an economy, so any step may fail.
func (c cache) cleanIfDue() {
	marker, now := filepath.Join(string(c), intervalFile), time.Now()
	info, err := os.Stat(marker)
	if err != nil {
		_ = os.MkdirAll(string(c), 0o700)
		createNew(marker, fmt.Sprintln(int(defaultCleanInterval.Seconds())))
		return
	}
	if now.Sub(info.ModTime()) < c.duration(intervalFile, defaultCleanInterval) || os.Chtimes(marker, now, now) != nil {
		return
	}
	oldest := now.Add(-c.duration("max_unused_age_s", defaultMaxUnusedAge))
	folders, _ := os.ReadDir(string(c))
	for _, folder := range folders {
		if _, err := hex.DecodeString(folder.Name()); err == nil && folder.IsDir() {
			removeUnused(filepath.Join(string(c), folder.Name()), oldest)
		}
	}
}

func removeUnused(folder string, oldest time.Time) {
	files, _ := os.ReadDir(folder)
	removed := 0
	for _, file := range files {
		path := filepath.Join(folder, file.Name())
		if !file.Type().IsRegular() || !isEntryName(file.Name()) {
			continue
		}
		if used, err := accessTime(path); err == nil && used.Before(oldest) && os.Remove(path) == nil {
			removed++
		}
	}
	if removed > 0 && removed == len(files) { // one that was empty may be awaiting a download
		_ = os.Remove(folder)
	}
}

// isEntryName spares the user's own files, should DEBUGINFOD_CACHE_PATH be a folder with other uses.
func isEntryName(name string) bool {
	prefixes := []string{string(DebugInfo), string(Executable), "source#", "source-", "section-", "hdr-", "." + safefile.TempPrefix}
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// noteUse keeps an entry from being cleaned away where reading sets no access time.
func noteUse(entry string) { _ = os.Chtimes(entry, time.Now(), time.Time{}) }
