package report_test

import (
	"fmt"
	"log"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// This lists the functions of a C++ program that took at least 9% of its time.
// The overloads of geo::norm are shown alike, so they share a row.
func Example() {
	opts := report.Options{Sort: []report.Field{report.Overhead, report.Symbol}, MinPercent: 9}
	needs := opts.ProfileOptions()
	needs.Search = dso.Search{SymFS: "../fixtures/bin", Flat: true}
	p, err := profile.ReadFile("../fixtures/cxx.data", needs)
	if err != nil {
		log.Fatal(err)
	}
	r, err := report.Build(p, opts)
	if err != nil {
		log.Fatal(err)
	}
	for _, table := range r.Tables {
		fmt.Println(table.Title)
		for _, row := range table.Rows {
			fmt.Printf("%5.2f%% %v\n", row.Weights[0].Percent(table.Totals[0]), row.Symbol)
		}
	}
	// Output:
	// cpu-clock:u
	// 42.62% geo::norm
	// 24.79% (anonymous namespace)::Circle::area
	//  9.19% geo::walk<long>
}
