package normalize_test

import (
	"fmt"
	"log"
	"os"
	"runtime"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/normalize"
	"github.com/perfrep/perfrep/symtab"
)

func Example() {
	pc, _, _, _ := runtime.Caller(0)
	n := normalize.New(normalize.Options{BuildIDs: normalize.CacheBuildIDs, Query: true})
	result, err := n.Normalize(os.Getpid(), []normalize.Address{normalize.Address(pc), 0}, normalize.AnyOrder)
	if err != nil {
		log.Panic(err)
	}

	// The rest needs no process, and could be done on another machine.
	loader, err := symtab.NewLoader(dso.Search{})
	if err != nil {
		log.Panic(err)
	}
	defer loader.Close()
	for _, out := range result.Outputs {
		file := result.Files[out.File]
		if file.Err != nil {
			fmt.Println(file.Err)
			continue
		}
		table := loader.Table(&dso.File{Kind: dso.Binary, Path: file.Path, BuildID: file.BuildID})
		if err := table.Load(); err != nil {
			log.Panic(err)
		}
		symbol, _ := table.Lookup(out.Offset)
		fmt.Println(symbol.Name)
	}
	// Output:
	// github.com/perfrep/perfrep/normalize_test.Example
	// unmapped
}
