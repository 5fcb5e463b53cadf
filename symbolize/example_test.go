package symbolize_test

import (
	"fmt"
	"log"
	"path"

	"github.com/perfrep/perfrep/demangle"
	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/symbolize"
)

// This names an instruction of a Rust program, by its offset in the file.
func Example() {
	symbolizer, err := symbolize.New(dso.Search{})
	if err != nil {
		log.Fatal(err)
	}
	defer symbolizer.Close()
	file, err := symbolizer.Open("../fixtures/bin/tally-v0", "")
	if err != nil {
		log.Panic(err)
	}
	frames, err := file.Lookup(0x1178)
	if err != nil {
		log.Panic(err)
	}
	for _, frame := range frames {
		if frame.Inlined {
			fmt.Printf("%s:%d, inlined at\n", path.Base(frame.Source), frame.Line)
			continue
		}
		name := frame.Symbol
		if !frame.Plain {
			name = demangle.Name(name, demangle.Default)
		}
		fmt.Printf("%s:%d in %s\n", path.Base(frame.Source), frame.Line, name)
	}
	// Output:
	// non_null.rs:1720, inlined at
	// macros.rs:180, inlined at
	// tally_main.rs:8 in tally_main::fill
}
