package perfdata

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/perfrep/perfrep/internal/obj/sniff"
	"github.com/perfrep/perfrep/internal/sys/mmap"
	"github.com/perfrep/perfrep/internal/sys/safefile"
)

// Open opens a recording: a file in either mode, a FIFO, or a directory from
// perf record --threads or --kcore. A file may be packed with gzip, zstd, xz or
// bzip2. The error for another kind of file says what that is.
func Open(path string) (*Reader, error) {
	r := newReader()
	return r.start(path, func() error { return r.openPath(path) })
}

// NewReader reads a recording, packed or not, from a stream. One in file mode keeps
// part of its header at its end, so it is first copied to a temporary file.
func NewReader(stream io.Reader) (*Reader, error) {
	r := newReader()
	return r.start("", func() error {
		err := r.openStream(stream)
		if err == nil && r.directory {
			r.damage.add(errors.New(noMembers))
		}
		return err
	})
}

// start calls open, and reads the rest of the header of the recording at path.
func (r *Reader) start(path string, open func() error) (*Reader, error) {
	err := mmap.Guard(open)
	if err == nil && r.header.Pipe {
		err = mmap.Guard(r.readPipeHeader)
	}
	if err == nil {
		r.refreshDecoder()
		r.size = r.unreadMapped()
		return r, nil
	}
	_ = r.Close()
	if r.source != nil && r.source.Damage() != nil && !errors.Is(err, r.source.Damage()) {
		err = fmt.Errorf("%w; %w", err, r.source.Damage())
	}
	if pathError := (*fs.PathError)(nil); path != "" && !errors.As(err, &pathError) {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return nil, err
}

func (r *Reader) openPath(path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return r.openDirectory(path)
	case !info.Mode().IsRegular():
		f, err := os.Open(path)
		if err != nil {
			return err
		}
		r.cleanups = append(r.cleanups, func() { _ = f.Close() })
		return r.openStream(f)
	}
	if err := r.openFile(path); err != nil {
		return err
	}
	if r.directory { // the user named the directory's "data" member
		return r.addMembers(filepath.Dir(path))
	}
	return nil
}

func (r *Reader) openDirectory(dir string) error {
	err := r.openFile(filepath.Join(dir, "data"))
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New("this folder holds no recording: give the file that perf record wrote, or the folder of perf record --threads")
	}
	if err != nil {
		return err
	}
	r.header.Dir = dir
	return r.addMembers(dir)
}

const noMembers = "this is the header of a perf record --threads directory, and its data.N files are missing"

// addMembers adds the streams that the threads of the recorder wrote.
func (r *Reader) addMembers(dir string) error {
	for i := 0; ; i++ {
		name := "data." + strconv.Itoa(i)
		file, err := r.own(mmap.Open(filepath.Join(dir, name)))
		if errors.Is(err, fs.ErrNotExist) {
			if i == 0 && r.directory {
				r.damage.add(errors.New(noMembers))
			}
			return nil
		}
		if err != nil {
			return err
		}
		r.directory, r.header.Dir = true, dir
		r.streams = append(r.streams, &stream{name: name, plain: input{file: file, window: file.Data}})
	}
}

func (r *Reader) openFile(path string) error {
	f, err := mmap.OpenRegular(path)
	if err != nil {
		return err
	}
	r.cleanups = append(r.cleanups, func() { _ = f.Close() })
	return r.openStream(f)
}

// own has Close unmap a file that was just opened.
func (r *Reader) own(file *mmap.File, err error) (*mmap.File, error) {
	if err == nil {
		file.AllowGrowth() // the recorder may still be running
		r.mapped, r.cleanups = append(r.mapped, file), append(r.cleanups, func() { _ = file.Close() })
	}
	return file, err
}

// openMapped maps f, which the caller may then close.
func (r *Reader) openMapped(f *os.File) error {
	file, err := r.own(mmap.Map(f))
	if err != nil {
		return err
	}
	if err := cmp.Or(sniff.CheckTextConversion(file.Data), r.readMagic(file.Data)); err != nil {
		return err
	}
	records := input{file: file, window: file.Data[pipeHeaderSize:], offset: pipeHeaderSize}
	if !r.header.Pipe {
		records, err = r.readFileHeader(file)
	}
	r.streams = []*stream{{plain: records}}
	return err
}

func (r *Reader) openStream(source io.Reader) error {
	content := sniff.Open(source)
	r.header.Modified, r.source = content.Modified, content
	if !content.IsRecording() {
		return content.Refusal(sniff.Recording)
	}
	if f := content.File(); f != nil {
		return r.openMapped(f)
	}
	if r.readMagic(content.Start(pipeHeaderSize)) == nil && r.header.Pipe {
		s := &stream{plain: input{stream: content}}
		r.streams = []*stream{s}
		s.plain.fill(pipeHeaderSize)
		s.plain.advance(pipeHeaderSize)
		return nil
	}
	f, remove, err := safefile.CopyToTemp(content)
	if err != nil {
		return err
	}
	defer remove()
	return r.openMapped(f)
}

// readPipeHeader reads the records that a pipe has in place of a header.
func (r *Reader) readPipeHeader() error {
	in := &r.streams[0].plain
	for {
		if !r.seekRecord(in, false) {
			return in.err
		}
		kind := r.order.kind(in.window)
		if !kind.isStructural() || kind.isCompressed() {
			return nil
		}
		r.readStructural(in, kind)
	}
}
