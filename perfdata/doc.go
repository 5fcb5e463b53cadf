// Package perfdata reads and writes perf.data, the format of Linux's perf record.
//
// A [Reader] takes what perf 3.x to 7.x and Android's simpleperf write: files,
// pipes and the directories of perf record --threads, compressed or not, in
// either byte order. It skips records and features that it doesn't know.
//
// Records come in file order, which is not time order: each CPU has its own
// buffer, and the recorder empties them in turn. A [Round] marks the end of
// such a pass. Nothing after the end of round N+1 is older than anything in
// round N.
//
// Use [Reader.Next] for one record at a time, or [Reader.NextChunk] to spread
// the samples over several goroutines.
package perfdata
