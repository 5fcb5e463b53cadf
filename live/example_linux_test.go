//go:build amd64 || arm64

package live_test

import (
	"fmt"
	"log"
	"path"

	"github.com/perfrep/perfrep/live"
)

func ExampleProcess_Callers() {
	p, err := live.Open(0, live.Options{Names: true, MaxFrames: 2})
	if err != nil {
		log.Fatal(err)
	}
	defer p.Close()

	frames, _ := p.Callers(nil)
	for _, f := range frames {
		fmt.Println(path.Base(f.Symbol))
	}
	// Output:
	// live_test.ExampleProcess_Callers
	// testing.runExample
}

// Walking is quick and naming is not, so a stopped thread need wait only for the first.
func ExampleProcess_Name() {
	p, err := live.Open(0, live.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer p.Close()

	frames, _ := p.Callers(nil)
	fmt.Printf("%q\n", frames[0].Symbol)
	fmt.Printf("%q\n", path.Base(p.Name(frames)[0].Symbol))
	// Output:
	// ""
	// "live_test.ExampleProcess_Name"
}
