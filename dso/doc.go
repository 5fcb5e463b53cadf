// Package dso tells which file was mapped where and when, and finds that file on
// this machine. perf calls such files DSOs.
//
// A [Timeline] replays a recording's mmap, fork and comm records. Its [View] of a
// thread at a moment turns an address into a [File] and an offset. A [Finder]
// leads from a File to its content and its debug files. To go on from an offset
// to a name, see package symtab.
//
// A wrong name is worse than none. So a Finder takes a copy of a File only if its
// build ID matches; or, where none was recorded, if it can be told to be the file
// that ran, or a [Search] points at it.
package dso
