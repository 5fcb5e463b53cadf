package archive

import (
	"archive/zip"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"path"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zstd"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/sys/mmap"
	"github.com/perfrep/perfrep/perfdata"
)

// Totals says how much an archive holds.
type Totals struct {
	Members  int   // beside the recording and the manifest
	Unpacked int64 // bytes, of all members
	Packed   int64 // bytes of the archive
}

type writer struct {
	out    io.Writer
	zip    *zip.Writer
	date   time.Time
	stored map[[sha256.Size]byte]string // members by content
	totals Totals
}

// A Part is a file of a recording: "data", or a member of a --threads folder.
type Part struct {
	Name    string
	Content io.Reader
}

// Write writes the archive of a recording whose header is h. Equal inputs give
// equal bytes. It fails rather than exceed a limit that reading has.
func Write(out io.Writer, recording []Part, h *perfdata.Header, files []Found) (Totals, error) {
	w := &writer{out: out, date: h.Modified.UTC(), stored: map[[sha256.Size]byte]string{}}
	w.zip = zip.NewWriter(w)
	w.zip.RegisterCompressor(zip.Deflate, func(out io.Writer) (io.WriteCloser, error) {
		return flate.NewWriter(out, flate.DefaultCompression)
	})
	w.zip.RegisterCompressor(zstd.ZipMethodWinZip, zstd.ZipCompressor())
	for _, part := range recording {
		if err := w.add(recordingFolder+part.Name, zip.Deflate, part.Content); err != nil { // which any unzip can give back
			return Totals{}, err
		}
	}
	kallsymsSize := 0
	m := manifest{Version: version, Folder: h.Dir != "", Modified: w.date}
	for _, found := range files {
		if kallsymsSize += len(found.Kallsyms.Data); kallsymsSize > maxKallsymsSize {
			return Totals{}, fmt.Errorf("an archive can't hold more than %d MB of kernel symbols", maxKallsymsSize>>20)
		}
		e, err := w.addFound(found)
		if err != nil {
			return Totals{}, err
		}
		m.Files = append(m.Files, e)
	}
	text, err := m.encode()
	if err == nil {
		err = w.add(manifestName, zip.Deflate, bytes.NewReader(text))
	}
	if err == nil {
		err = w.zip.Close()
	}
	return w.totals, err
}

// Write counts the archive's bytes on their way out.
func (w *writer) Write(p []byte) (int, error) {
	n, err := w.out.Write(p)
	w.totals.Packed += int64(n)
	return n, err
}

func (w *writer) addFound(found Found) (e entry, err error) {
	e.key, e.Instance = keyOf(found.File), found.File.Instance()
	if e.Instance != "" {
		e.FoundID = found.actualID.String()
	}
	if !utf8.ValidString(e.Path) {
		e.RawPath = []byte(e.Path)
	}
	if found.Err != nil {
		e.setMissing(found.Err)
		return e, nil
	}
	add := func(img dso.Image, suffix string) (member string) {
		if img.Path != "" && err == nil {
			member, err = mmap.Guarded(func() (string, error) { return w.addOnce(plainName(found.File.Path)+suffix, img.Data) })
			err = cmp.Or(err, mmap.Check(img.Data))
		}
		return member
	}
	e.Binary, e.Symbols = add(found.Binary, ""), add(found.Symbols, ".debug")
	e.DWARF, e.Kallsyms = add(found.DWARF, ".dwarf"), add(found.Kallsyms, ".txt")
	for _, linked := range found.Linked {
		l := linkOf(linked.Link, found.actualID)
		l.Member = add(linked.Image, "."+l.Kind)
		e.Linked = append(e.Linked, l)
	}
	if err == nil {
		e.Sources, err = w.addSources(found.Sources)
	}
	return e, err
}

func linkOf(l dso.Link, binary perfdata.BuildID) link {
	switch l.Kind {
	case dso.LinkSupplement:
		return link{Kind: linkSupplement, ID: hex.EncodeToString(l.ID)}
	case dso.LinkObject:
		return link{Kind: linkObject, ID: hex.EncodeToString(l.ID)}
	default:
		return link{Kind: linkPackage, ID: binary.String()}
	}
}

// addOnce returns the name of the member that holds data, adding it if it is new.
func (w *writer) addOnce(base string, data []byte) (string, error) {
	sum := sha256.Sum256(data)
	if name, ok := w.stored[sum]; ok {
		return name, nil
	}
	w.totals.Members++
	name := fmt.Sprintf("files/%d/%s", w.totals.Members, base)
	w.stored[sum] = name
	// Reports wait for these, and zstd decodes machine code several times as fast.
	return name, w.add(name, zstd.ZipMethodWinZip, bytes.NewReader(data))
}

// plainName returns a name like the recorded one that any file system takes.
func plainName(recorded string) string {
	const maxLength = 100
	name := strings.Map(func(r rune) rune {
		if r <= ' ' || r > '~' || strings.ContainsRune(`"*/:<>?[\]|`, r) {
			return '_'
		}
		return r
	}, path.Base(recorded))
	if name = strings.Trim(name[:min(len(name), maxLength)], "._"); name == "" {
		return "file"
	}
	return name
}

func (w *writer) add(name string, method uint16, content io.Reader) error {
	header := &zip.FileHeader{Name: name, Method: method, Modified: w.date}
	header.SetMode(0o644)
	member, err := w.zip.CreateHeader(header)
	if err != nil {
		return err
	}
	n, err := io.Copy(member, content)
	if w.totals.Unpacked += n; w.totals.Unpacked > maxTotalSize {
		return fmt.Errorf("an archive can't hold more than %d GB", maxTotalSize>>30)
	}
	return err
}
