package saved

import (
	"errors"
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"
)

// The pprof library decodes a whole profile, at tens of bytes for each byte.
const (
	maxPprofSize    = 64 << 20
	maxPprofEntries = 1 << 22 // samples, locations, functions, strings and so on
	maxPprofEntry   = 1 << 20 // in bytes
	maxSampleTypes  = 1 << 16
)

// A location stands for any number of inlined calls, so small stacks could
// expand to huge ones. Together they may have frameAllowance frames, and
// framesPerByte for each byte of the input.
const (
	frameAllowance = 16 << 20
	framesPerByte  = 8
)

var errPprofStacks = errors.New("the stacks of the pprof profile expand beyond the limit for a saved run")

// checkPprofFields bounds a profile's top-level fields before the library
// allocates for them.
func checkPprofFields(data []byte) error {
	for entries := 0; len(data) > 0; entries++ {
		if entries == maxPprofEntries {
			return fmt.Errorf("the pprof profile has more than %d entries, the limit for a saved run", maxPprofEntries)
		}
		_, _, size := protowire.ConsumeField(data)
		switch {
		case size < 0:
			return errors.New("the pprof profile is damaged or cut short: a field is incomplete")
		case size > maxPprofEntry:
			return fmt.Errorf("the pprof profile has an entry of more than %d MiB, the limit for a saved run", maxPprofEntry>>20)
		}
		data = data[size:]
	}
	return nil
}
