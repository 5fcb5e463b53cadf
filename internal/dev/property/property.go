// Package property runs property tests from a fixed seed, so that a commit
// passes or fails the same way everywhere. RAPID_SEED=0 draws a new seed, and
// RAPID_CHECKS sets the number of cases.
package property

import (
	"flag"
	"os"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

var fixSeed = sync.OnceValue(func() error {
	if seed := flag.Lookup("rapid.seed"); os.Getenv("RAPID_SEED") == "" && seed.Value.String() == "0" {
		return seed.Value.Set("1")
	}
	return nil
})

// Check is [rapid.Check].
func Check(t *testing.T, holds func(*rapid.T)) {
	t.Helper()
	if err := fixSeed(); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, holds)
}
