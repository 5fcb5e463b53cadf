package recordcmd

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/perfrep/perfrep/internal/input/record"
	"github.com/perfrep/perfrep/internal/sys/safefile"
)

// recordToFile keeps a file that is at path as .old, and puts it back if the
// recording fails before its first sample.
func recordToFile(recorder *record.Recorder, run record.Run, path string) (record.Result, error) {
	destination, err := safefile.Resolve(path)
	if err != nil {
		return record.Result{}, err
	}
	if destination.Stream {
		return recordToStream(recorder, run, destination)
	}
	undo, unlock, err := claim(destination.Path)
	if err != nil {
		return record.Result{}, err
	}
	defer unlock()
	file, err := os.OpenFile(destination.Path, os.O_WRONLY, 0)
	if err != nil {
		return record.Result{}, errors.Join(err, undo())
	}
	run.Output = file
	result, err := recorder.Record(run)
	if err = cmp.Or(err, file.Close()); err != nil && result.Samples == 0 {
		err = errors.Join(err, undo())
	}
	return result, err
}

// claim leaves an empty file at path, which no other recorder will write to or
// move until unlock is called. undo brings back what was there.
func claim(path string) (undo func() error, unlock func(), err error) {
	unlockOld, err := safefile.Lock(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		unlock, err = createLocked(path)
		return func() error { return os.Remove(path) }, unlock, err
	case errors.Is(err, fs.ErrPermission): // as after sudo; it can still be moved
		unlockOld = func() {}
	case err != nil:
		return nil, nil, err
	}
	if info, err := os.Stat(path); err == nil && info.Size() == 0 { // as from mktemp
		return func() error { return nil }, unlockOld, nil
	}
	defer unlockOld()
	if err := os.Rename(path, path+".old"); err != nil {
		return nil, nil, err
	}
	undo = func() error { return os.Rename(path+".old", path) }
	if unlock, err = createLocked(path); err != nil && !errors.Is(err, safefile.ErrInUse) {
		err = errors.Join(err, undo())
	}
	return undo, unlock, err
}

func createLocked(path string) (unlock func(), err error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600) // stacks may hold secrets
	if errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("%s: %w", path, safefile.ErrInUse)
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return safefile.Lock(path)
}

// recordToStream writes perf's pipe format, and keeps the command's own output out of it.
func recordToStream(recorder *record.Recorder, run record.Run, destination safefile.Destination) (record.Result, error) {
	stream, err := openStream(destination, run.Signals)
	if err != nil {
		return record.Result{}, err
	}
	if isSameStream(run.Stdout, stream) {
		run.Stdout = run.Stderr
	}
	run.Output, run.Pipe = stream, true
	result, err := recorder.Record(run)
	return result, cmp.Or(err, stream.Close())
}

// openStream lets a signal, which is being caught, end the wait for a FIFO's reader.
func openStream(destination safefile.Destination, signals <-chan os.Signal) (*os.File, error) {
	var stream *os.File
	opened := make(chan error, 1)
	go func() {
		var err error
		stream, err = destination.OpenStream()
		opened <- err
	}()
	select {
	case err := <-opened:
		return stream, err
	case signal := <-signals:
		return nil, fmt.Errorf("%s: stopped by a signal while waiting for a reader: %v", destination.Path, signal)
	}
}

func isSameStream(w io.Writer, stream *os.File) bool {
	f, ok := w.(*os.File)
	if !ok {
		return false
	}
	a, _ := f.Stat() // nil is the same as no file
	b, _ := stream.Stat()
	return os.SameFile(a, b) && a.Mode()&fs.ModeDevice == 0 // both may be /dev/null
}
