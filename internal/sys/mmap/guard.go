package mmap

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"unsafe"
)

// A mapping shows its file as that is now. Once the file is cut, the pages past
// its end fault and the rest of its last page reads as zeros; once it is
// rewritten, old offsets lead into new content. So whatever reads mapped bytes
// runs under Guard, and what it made of them counts only if Check passes after.

// ErrChanged is the cause of an error for a file that is no longer as it was mapped.
var ErrChanged = errors.New("cut short or rewritten while it was being read")

// Guard runs read, and turns a panic that a changed file caused into an error.
// It covers the calling goroutine only, and takes a few nanoseconds.
func Guard(read func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			if err = explain(cause); err == nil {
				panic(cause)
			}
		}
	}()
	return read()
}

// Guarded is [Guard] for a function with a result, which is zero after a fault.
func Guarded[T any](read func() (T, error)) (result T, err error) {
	err = Guard(func() (err error) {
		result, err = read()
		return err
	})
	return result, err
}

// OrElse is [Guard] for a lookup, which after a fault gives the fallback.
func OrElse[T any](fallback T, read func() T) T {
	_ = Guard(func() error { // Check will tell
		fallback = read()
		return nil
	})
	return fallback
}

// explain returns nil for a panic that no file can be blamed for.
func explain(cause any) error {
	switch cause := cause.(type) {
	case interface{ Addr() uintptr }:
		f := mapped.at(cause.Addr())
		if f == nil { // the caller's own mapping
			return fmt.Errorf("a file was %w", ErrChanged)
		}
		f.changed.Store(true)
		return f.Check()
	case runtime.Error: // as when a length was checked, and then read again
		for _, f := range mapped.all() {
			if err := f.Check(); err != nil {
				return err
			}
		}
	}
	return nil
}

// Check returns an error if any of parts lies in a mapped file that has changed.
func Check(parts ...[]byte) error {
	for _, part := range parts {
		if f := mapped.at(addressOf(part)); f != nil {
			if err := f.Check(); err != nil {
				return err
			}
		}
	}
	return nil
}

// AllowGrowth says that another program may still be appending to the file.
func (f *File) AllowGrowth() { f.grows.Store(true) }

// Check returns an error if the file has changed since it was mapped. One that
// was only removed, or replaced by a rename, has not.
func (f *File) Check() error {
	if !canChange || !f.changed.Load() && !f.differs() {
		return nil
	}
	f.changed.Store(true)
	return fmt.Errorf("%s: %w", f.path, ErrChanged)
}

// differs goes by the path, since keeping a descriptor for each of thousands of
// files would exceed some limits.
func (f *File) differs() bool {
	now, err := os.Stat(f.path)
	switch {
	case err != nil || !os.SameFile(now, f.Info):
		return !f.reachesItsEnd()
	case f.grows.Load():
		return now.Size() < f.Info.Size()
	}
	return now.Size() != f.Info.Size() || !now.ModTime().Equal(f.Info.ModTime())
}

func (f *File) reachesItsEnd() (ok bool) {
	mapped.RLock() // against Close
	defer mapped.RUnlock()
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { ok = recover() == nil }()
	if len(f.Data) > 0 {
		touch(f.Data[len(f.Data)-1])
	}
	return true
}

//go:noinline
func touch(byte) {}

// mapped is global because the address space is: a fault tells only an address.
var mapped registry

type registry struct {
	sync.RWMutex
	files []*File // by address
}

func addressOf(data []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(data))) }

// search returns the index of the file that holds an address, or of the next one.
func (r *registry) search(address uintptr) (int, bool) {
	return slices.BinarySearchFunc(r.files, address, func(f *File, address uintptr) int {
		if address-addressOf(f.Data) < uintptr(len(f.Data)) {
			return 0
		}
		return cmp.Compare(addressOf(f.Data), address)
	})
}

func (r *registry) at(address uintptr) *File {
	r.RLock()
	defer r.RUnlock()
	if i, found := r.search(address); found {
		return r.files[i]
	}
	return nil
}

func (r *registry) all() []*File {
	r.RLock()
	defer r.RUnlock()
	return slices.Clone(r.files)
}

func (r *registry) add(f *File) {
	r.Lock()
	defer r.Unlock()
	i, _ := r.search(addressOf(f.Data))
	r.files = slices.Insert(r.files, i, f)
}

// remove takes f's data from it.
func (r *registry) remove(f *File) (data []byte) {
	r.Lock()
	defer r.Unlock()
	if i, found := r.search(addressOf(f.Data)); found && r.files[i] == f {
		r.files = slices.Delete(r.files, i, i+1)
	}
	data, f.Data = f.Data, nil
	return data
}
