package unwind

// End tells why a walk ended.
type End uint8

// The values of End.
const (
	Complete    End = iota // it reached the thread's outermost frame
	Limit                  // it reached the limit on frames
	Unreadable             // it needed stack that couldn't be read, as past the end of a dump
	NoFile                 // it reached code whose file isn't at hand, and frame pointers didn't help
	NoRules                // it reached code that has no unwind rules, and frame pointers didn't help
	BadFrame               // the rules or the stack made no sense
	Unsupported            // the registers are those of an architecture that isn't supported
)
