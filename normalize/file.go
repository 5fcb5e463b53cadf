package normalize

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"strconv"
	"sync"

	"github.com/perfrep/perfrep/internal/obj/elffile"
	"github.com/perfrep/perfrep/internal/sys/procmaps"
	"github.com/perfrep/perfrep/perfdata"
)

// describe returns the File that a mapping shows.
func (n *Normalizer) describe(pid int, m *procmaps.Mapping) File {
	var f File
	switch {
	case m.Path == procmaps.VDSO:
		f.Kind, f.Path = VDSO, m.Path
	case m.HasFile():
		f.Kind = Binary
		f.Path, f.Deleted = m.Name()
	default:
		return File{Path: m.Path, Err: ErrAnonymous}
	}
	switch {
	case n.options.BuildIDs == NoBuildIDs:
	case f.Kind == VDSO:
		f.BuildID, f.Err = vdsoID(pid, m)
	case n.options.BuildIDs == CacheBuildIDs:
		f.BuildID, f.Err = n.ids.get(pid, m)
	default:
		f.BuildID, f.Err = withFile(pid, m, readID)
	}
	return f
}

// isPermanent reports whether reading a build ID again would have the same
// outcome, which is not so after running out of descriptors, for one.
func isPermanent(err error) bool {
	return err == nil || errors.Is(err, fs.ErrPermission) || errors.Is(err, procmaps.ErrUnreachable) || hasExited(err)
}

// withFile returns what read makes of m's file. A device has no ID, and is not opened.
func withFile(pid int, m *procmaps.Mapping, read func(*os.File) (perfdata.BuildID, error)) (perfdata.BuildID, error) {
	file, err := procmaps.Open(pid, *m)
	if errors.Is(err, procmaps.ErrNoFile) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	defer file.Close()
	return read(file)
}

func readID(file *os.File) (perfdata.BuildID, error) {
	// The file's own name could lead elsewhere by now.
	id, err := elffile.ReadBuildID("/proc/self/fd/" + strconv.Itoa(int(file.Fd())))
	if errors.Is(err, elffile.ErrNotELF) {
		return "", nil
	}
	return perfdata.BuildID(id), err
}

func vdsoID(pid int, m *procmaps.Mapping) (perfdata.BuildID, error) {
	image, err := procmaps.ReadVDSO(pid)
	// Reading memory takes more rights than reading mappings, but all 64-bit
	// processes have the same vdso.
	if errors.Is(err, fs.ErrPermission) && m.Start > math.MaxUint32 && strconv.IntSize == 64 {
		image, err = procmaps.ReadVDSO(0)
	}
	if err != nil {
		return "", err
	}
	elf, err := elffile.Parse(image)
	if err != nil {
		return "", fmt.Errorf("%s: %w", m.Path, err)
	}
	return perfdata.BuildID(elf.BuildID()), nil
}

// maxCachedIDs bounds the cache of a program that outlives countless builds.
const maxCachedIDs = 1 << 14

// An idCache holds build IDs by inode. That alone proves nothing, since numbers
// are reused and files overwritten, so each ID has the status of its file.
type idCache struct {
	mu  sync.Mutex
	ids map[inode]cachedID
}

type inode struct{ device, number uint64 }

type cachedID struct {
	id     perfdata.BuildID
	status fs.FileInfo
}

func (c *idCache) get(pid int, m *procmaps.Mapping) (perfdata.BuildID, error) {
	key := inode{m.Device, m.Inode}
	c.mu.Lock()
	cached, known := c.ids[key]
	c.mu.Unlock()
	if known {
		// While the cached file exists no other has its inode, wherever it is seen.
		if status, err := os.Lstat(m.Path); err == nil && isUnchanged(cached.status, status) {
			return cached.id, nil
		}
	}
	return withFile(pid, m, func(file *os.File) (perfdata.BuildID, error) {
		status, err := file.Stat()
		if err != nil {
			return "", err
		}
		if known && isUnchanged(cached.status, status) {
			return cached.id, nil
		}
		id, err := readID(file)
		if err == nil {
			c.put(key, cachedID{id, status})
		}
		return id, err
	})
}

func (c *idCache) put(key inode, value cachedID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ids == nil || len(c.ids) >= maxCachedIDs {
		c.ids = map[inode]cachedID{}
	}
	c.ids[key] = value
}

func (c *idCache) reset() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ids = nil
}
