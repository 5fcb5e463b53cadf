// Callers compares live.Process.Callers with runtime.Callers, on new goroutines
// whose stacks grow and shrink meanwhile.
package main

import (
	"fmt"
	"log"
	"runtime"
	"slices"
	"sync"

	"github.com/perfrep/perfrep/live"
	"github.com/perfrep/perfrep/unwind"
)

func main() {
	p, err := live.Open(0, live.Options{Names: true})
	if err != nil {
		log.Fatal(err)
	}
	compare(p)
	var group sync.WaitGroup
	for depth := range 150 {
		group.Go(func() { descend(p, depth) })
		if depth%30 == 0 {
			runtime.GC()
		}
	}
	group.Wait()
	fmt.Println("ok")
}

//go:noinline
func descend(p *live.Process, depth int) {
	if depth > 0 {
		descend(p, depth-1)
		return
	}
	compare(p)
}

//go:noinline
func compare(p *live.Process) {
	frames, end := p.Callers(nil)
	pcs := make([]uintptr, 256)
	pcs = pcs[:runtime.Callers(1, pcs)]

	// The first frames differ in their call, so for those the names must do.
	got, want := []string{frames[0].Symbol}, []string{"main.compare"}
	for _, f := range frames[1:] {
		got = append(got, fmt.Sprintf("%#x", uint64(f.PC)))
	}
	for _, pc := range pcs[1:] {
		want = append(want, fmt.Sprintf("%#x", pc))
	}
	if end != unwind.Complete || !slices.Equal(got, want) {
		log.Fatalf("got %v, ending with %v; want %v", got, end, want)
	}
}
