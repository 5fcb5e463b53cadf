// Package dso describes the files that a process or a kernel had mapped, which
// perf calls DSOs, and says where to look for them.
//
// A wrong name is worse than none. So a copy of a [File] lends its symbols only
// if its build ID matches; or, where none was recorded, if it can be told to be
// the file that ran, or a [Search] points at it.
package dso
