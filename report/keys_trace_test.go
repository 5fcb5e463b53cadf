package report

import (
	"fmt"
	"strings"
	"sync"
	"testing"
)

func TestTraceFieldBesideOtherGoroutines(t *testing.T) {
	var fields [8][4]Field
	var group sync.WaitGroup
	for g := range fields {
		group.Go(func() {
			for i := range fields[g] {
				fields[g][i], _ = TraceField(fmt.Sprint("concurrent", i))
				for f := range Fields() {
					if f.String() == "" {
						t.Errorf("field %d is listed before it has a name", f)
					}
				}
			}
		})
	}
	group.Wait()
	for _, got := range fields {
		for i, f := range got {
			if want, _ := FieldNamed(fmt.Sprint("concurrent", i)); f != want || !f.IsKey() {
				t.Errorf("name %d gave field %d, want %d", i, f, want)
			}
		}
	}
}

func TestTraceFieldEscapesItsName(t *testing.T) {
	f, err := TraceField("sys:\x1b[2J.pid")
	if err != nil || strings.Contains(f.String(), "\x1b") || f.Title() != "pid" {
		t.Errorf("got the name %q, the title %q and %v", f, f.Title(), err)
	}
}
