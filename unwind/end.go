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
	OtherStack             // the frames go on in a stack other than the [Snapshot]'s, as after a signal on an alternate stack
	OutOfReach             // it needed stack that no sample's dump could have held, as above a very large frame
)

// String returns the reason in a word or two, such as "no rules".
func (e End) String() string {
	return enum.Name(e, "complete", "limit", "unreadable", "missing file", "no rules", "bad frame", "unsupported", "other stack", "out of reach")
}
