package symtab_test

import (
	"fmt"
	"log"
	"os"
	"path"

	"github.com/perfrep/perfrep/symtab"
)

// This names an instruction of a Rust program, by its offset in the file, and
// lists the calls that were inlined there. Names come as the linker has them.
func Example() {
	image, err := os.ReadFile("../fixtures/bin/tally-v0")
	if err != nil {
		log.Fatal(err)
	}
	debug, err := symtab.DebugFromELF(image, nil, nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, call := range debug.AppendCalls(nil, 0x1178) {
		if call.Inlined {
			fmt.Printf("%s:%d, inlined at\n", path.Base(call.File), call.Line)
		} else {
			fmt.Printf("%s:%d in %s\n", path.Base(call.File), call.Line, call.Name)
		}
	}
	// Output:
	// non_null.rs:1720, inlined at
	// macros.rs:180, inlined at
	// tally_main.rs:8 in _RNvCshl1hfXgxHaA_10tally_main4fill
}
