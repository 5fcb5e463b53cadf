// Package stable takes out of names whatever changes when the same source is
// built or run again, so that rows can be matched between profiles.
//
// Its functions take names as any tool shows them, and are idempotent. They
// are part of the format of stable reports: a change that renames rows needs a
// new version of that.
package stable

import (
	"path"
	"regexp"
	"strings"
	"sync"
)

// pattern compiles on first use, which most runs never come to.
func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// toFixedPoint applies a rule until it has no more effect. Real names need it once or
// twice; the bound keeps made-up ones from taking quadratic time.
func toFixedPoint(name string, rule func(string) string) string {
	const maxRounds = 8
	for range maxRounds {
		next := rule(name)
		if next == name {
			break
		}
		name = next
	}
	return name
}

var (
	jitFile = pattern(`^(\[JIT\] tid \d+|perf-\d+\.map|jitted-\d+-\d+\.so|jit-\d+\.dump)$`)
	// cargo's hashes have 16 digits, and those of Python's wheels 8.
	fileHash = pattern(`(.)(?:-[0-9a-f]{8,})+(\.|$)`)
	// A number with no dot is part of the name, as in libpcre2-8.so and ld-linux-x86-64.so.
	libraryVersion = pattern(`(.)(?:(?:-\d+)?(?:\.\d+)+)?\.so(?:\.\d[\w.+-]*)?$`)

	// cargo's crate names have no hyphen, unlike most names of numbered threads.
	cutCargoName  = pattern(`^(\w+)-[0-9a-f]*$`)
	unnamedThread = pattern(`^:-?\d+$`)
)

const kernelName = "[kernel.kallsyms]"

// File returns the name of a mapped file without hashes, library versions and
// process IDs. Of a path, only the last element changes.
func File(name string) string { return toFixedPoint(name, fileOnce) }

func fileOnce(name string) string {
	dir, base := path.Split(strings.TrimSuffix(name, " (deleted)"))
	switch {
	case jitFile().MatchString(base):
		return "[JIT]"
	case base == "[kernel.vmlinux]": // its name where the recorder found that file
		return kernelName
	}
	base = fileHash().ReplaceAllString(base, "$1$2")
	return dir + libraryVersion().ReplaceAllString(base, "$1.so")
}

// commLength is where the kernel cuts a command's name.
const commLength = 15

// Comm returns the name of a command without the hash of its program's file,
// however little of that the kernel has kept.
func Comm(name string) string { return toFixedPoint(name, commOnce) }

func commOnce(name string) string {
	if unnamedThread().MatchString(name) {
		return "[unnamed]"
	}
	if len(name) == commLength {
		name = cutCargoName().ReplaceAllString(name, "$1")
	}
	return fileHash().ReplaceAllString(name, "$1$2")
}
