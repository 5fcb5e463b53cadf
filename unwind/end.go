package unwind

import "github.com/perfrep/perfrep/internal/text/enum"

// End tells why a walk ended.
type End uint8

// The values of End.
const (
	Complete    End = iota // it reached the thread's outermost frame
	Limit                  // it reached the limit on frames
	Unreadable             // it needed stack that couldn't be read, as past the end of a dump
	MissingFile            // it reached code whose file isn't at hand, and frame pointers didn't help
	NoRules                // it reached code that has no unwind rules, and frame pointers didn't help
	BadFrame               // the rules or the stack made no sense
	Unsupported            // the registers are those of an architecture that isn't supported
)

// String returns the reason in a word or two, such as "no rules".
func (e End) String() string {
	return enum.Name(e, "complete", "limit", "unreadable", "missing file", "no rules", "bad frame", "unsupported")
}
