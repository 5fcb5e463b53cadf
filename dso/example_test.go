package dso_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/profile"
)

// This looks for a recording's files in one folder, which lacks the loader.
func ExampleSearch() {
	search := dso.Search{SymFS: "../fixtures/bin", Flat: true}
	p, err := profile.ReadFile("../fixtures/cxx.data", profile.Options{Search: search})
	if err != nil {
		log.Fatal(err)
	}
	for _, file := range p.Files {
		if errors.Is(p.Unnamed[file], dso.ErrNotFound) {
			fmt.Printf("the %v %s is missing\n", file.Kind, file.Name)
		}
	}
	// Output:
	// the binary ld-linux-x86-64.so.2 is missing
}
