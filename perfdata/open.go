package perfdata

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/perfrep/perfrep/internal/mmap"
)

// Open opens a recording: a file in either mode, a FIFO, or a directory from
// perf record --threads or --kcore.
func Open(path string) (*Reader, error) {
	r := newReader()
	return r.start(r.openPath(path), path)
}

// NewReader reads a recording from a stream. One in file mode keeps part of its
// header at its end, so it is first copied to a temporary file.
func NewReader(stream io.Reader) (*Reader, error) {
	r := newReader()
	return r.start(r.openStream(stream), "")
}

// start finishes the opening of the recording at path, which has so far ended in err.
func (r *Reader) start(err error, path string) (*Reader, error) {
	if err == nil && r.header.Pipe {
		err = r.readPipeHeader()
	}
	if err == nil {
		r.refreshDecoder()
		r.size = r.unreadMapped()
		return r, nil
	}
	_ = r.Close()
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
		return errors.New(`this folder holds no recording: it has no file named "data"`)
	}
	if err != nil {
		return err
	}
	r.header.Dir = dir
	return r.addMembers(dir)
}

// addMembers adds the streams that the threads of the recorder wrote.
func (r *Reader) addMembers(dir string) error {
	for i := 0; ; i++ {
		name := "data." + strconv.Itoa(i)
		file, err := r.own(mmap.Open(filepath.Join(dir, name)))
		if errors.Is(err, fs.ErrNotExist) {
			if i == 0 && r.directory {
				r.noteDamage(errors.New("this is the header of a perf record --threads directory, and its data.N files are missing"))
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
	file, err := r.own(mmap.Open(path))
	if err != nil {
		return err
	}
	r.header.Modified = file.Info.ModTime()
	return r.openMapped(file)
}

// own has Close unmap a file that was just opened.
func (r *Reader) own(file *mmap.File, err error) (*mmap.File, error) {
	if err == nil {
		file.AllowGrowth() // the recorder may still be running
		r.mapped, r.cleanups = append(r.mapped, file), append(r.cleanups, func() { _ = file.Close() })
	}
	return file, err
}

func (r *Reader) openMapped(file *mmap.File) error {
	err := r.readMagic(file.Data)
	if err != nil {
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
	s := &stream{plain: input{stream: source}}
	r.streams = []*stream{s}
	if s.plain.fill(pipeHeaderSize); s.plain.err != nil {
		return s.plain.err
	}
	if err := r.readMagic(s.plain.window); err != nil {
		return err
	}
	if r.header.Pipe {
		s.plain.advance(pipeHeaderSize)
		return nil
	}
	defer s.close()
	return r.openCopy(io.MultiReader(bytes.NewReader(s.plain.window), source))
}

// openCopy opens a temporary copy of a stream.
func (r *Reader) openCopy(source io.Reader) error {
	f, remove, err := createTemp()
	if err == nil {
		defer remove()
		_, err = io.Copy(f, source)
	}
	if err != nil {
		return fmt.Errorf("can't copy the input to a temporary file: %w", err)
	}
	file, err := r.own(mmap.Map(f))
	if err != nil {
		return err
	}
	return r.openMapped(file)
}

// readPipeHeader reads the records that a pipe has in place of a header.
func (r *Reader) readPipeHeader() error {
	in := &r.streams[0].plain
	for {
		if !r.align(in, false) {
			return in.err
		}
		kind := RecordType(r.order.u32(in.window))
		if !kind.isStructural() || kind.isCompressed() {
			return nil
		}
		r.readStructural(in, kind)
	}
}
