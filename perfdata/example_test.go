package perfdata_test

import (
	"errors"
	"fmt"
	"io"
	"log"

	"github.com/perfrep/perfrep/perfdata"
)

// This counts a recording's samples, and sums their periods.
func Example() {
	r, err := perfdata.Open("../fixtures/cxx.data")
	if err != nil {
		log.Fatal(err)
	}
	var samples, period uint64
	for {
		record, err := r.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			log.Fatal(err)
		}
		switch record := record.(type) {
		case *perfdata.Comm:
			if record.Exec {
				fmt.Println("started", record.Name)
			}
		case *perfdata.Sample:
			samples, period = samples+1, period+record.Period
		}
	}
	if err := errors.Join(errors.Join(r.Damage()...), r.Close()); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d samples stand for %d of %s\n", samples, period, r.Header().Events[0].Name)
	// Output:
	// started shapes
	// 359 samples stand for 179500000 of cpu-clock:u
}
