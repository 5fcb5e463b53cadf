package symtab_test

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"path"
	"slices"

	"github.com/perfrep/perfrep/demangle"
	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/symtab"
)

// This counts a recording's samples for each symbol: perfdata reads them, dso
// maps each address to a file and an offset, and symtab names the offset.
// Package profile does the same in parallel and in bounded memory.
func Example() {
	reader, err := perfdata.Open("../fixtures/cxx.data")
	if err != nil {
		log.Panic(err)
	}
	defer reader.Close()

	// A file is not in order of time, so a sample may come before its mapping.
	var samples []perfdata.Sample
	var others []perfdata.Record
	for {
		record, err := reader.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			log.Panic(err)
		}
		switch r := record.(type) {
		case *perfdata.Sample:
			samples = append(samples, *r)
		case *perfdata.Mmap, *perfdata.Comm, *perfdata.Fork, *perfdata.KSymbol:
			others = append(others, r)
		}
	}
	slices.SortFunc(others, func(a, b perfdata.Record) int { return a.When().Compare(b.When()) })
	timeline := dso.NewTimeline(reader.Header())
	var version dso.Version
	for _, record := range others {
		version = timeline.Apply(record, record.When())
	}

	loader, err := symtab.NewLoader(dso.Search{BinaryPaths: []string{"../fixtures/bin"}})
	if err != nil {
		log.Panic(err)
	}
	defer loader.Close()
	loader.SetHeader(reader.Header())
	loader.Finder().SetKernel(timeline.Kernel())

	counts := map[string]int{}
	for _, sample := range samples {
		view := timeline.At(sample.PID, sample.TID, sample.Moment, version)
		mapping := view.Find(sample.Mode, sample.IP)
		symbol, _ := loader.Table(mapping.File).Lookup(mapping.OffsetOf(sample.IP))
		counts[cmp.Or(symbol.Name, "[unknown]")]++
	}
	names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return counts[b] - counts[a] })
	for _, name := range names[:3] {
		fmt.Println(counts[name], demangle.Name(name, demangle.Default))
	}
	// Output:
	// 89 (anonymous namespace)::Circle::area
	// 77 geo::norm
	// 76 geo::norm
}

// This lists the calls that were inlined at an instruction of a Rust program.
func ExampleTable_AppendFrames() {
	loader, err := symtab.NewLoader(dso.Search{SymFS: "../fixtures/bin"})
	if err != nil {
		log.Panic(err)
	}
	defer loader.Close()
	table := loader.Table(&dso.File{Kind: dso.Binary, Path: "/tally-v0"})
	for _, frame := range table.AppendFrames(nil, 0x1178, symtab.InlinedCalls|symtab.SourceLines) {
		fmt.Printf("%s:%d inlined=%t\n", path.Base(frame.Source), frame.Line, frame.Inlined)
	}
	// Output:
	// non_null.rs:1720 inlined=true
	// macros.rs:180 inlined=true
	// tally_main.rs:8 inlined=false
}
