package profile_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// This counts the samples of one function, in as much of a recording as is sound.
func Example() {
	opts := profile.Options{Search: dso.Search{SymFS: "../fixtures/bin", Flat: true}}
	p, err := profile.ReadFile("../fixtures/c.data", opts)
	if errors.Is(err, profile.ErrDamaged) {
		log.Print(err)
	} else if err != nil {
		log.Fatal(err)
	}
	byComm := map[string]uint64{}
	for _, sample := range p.Samples {
		if p.Frames[sample.Frame].Symbol == "scramble" {
			byComm[sample.Thread.Comm] += sample.Count
		}
	}
	fmt.Println(byComm)
	// Output:
	// map[left:10 right:2 workers:1]
}

// This follows one thread through time.
func ExampleStream() {
	r, err := perfdata.Open("../fixtures/c.data")
	if err != nil {
		log.Panic(err)
	}
	defer r.Close()
	stream, err := profile.NewStream(r, profile.Options{Search: dso.Search{SymFS: "../fixtures/bin", Flat: true}})
	if err != nil {
		log.Panic(err)
	}
	for s := range stream.Samples() {
		if frame := stream.Frame(s.Frame); s.Comm == "right" && frame.Symbol == "scramble" {
			fmt.Printf("%d %s+%#x\n", s.Sample.Time, frame.Symbol, s.Offset-frame.Offset)
		}
	}
	if _, err := stream.Close(); err != nil {
		log.Panic(err)
	}
	// Output:
	// 662385660423 scramble+0x1a
	// 662386159687 scramble+0x1a
}
