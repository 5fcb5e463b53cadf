// Package resolve tells which file was mapped where and when, and finds that
// file's symbols.
//
// A [Timeline] replays a recording's mmap, fork and comm records and gives a
// [View] of any thread at any moment. A [Resolver] takes a [dso.File] from there
// to the copy on this machine that has the same build ID.
package resolve
