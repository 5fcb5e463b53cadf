package report

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/perfrep/perfrep/internal/obj/tracefmt"
	"github.com/perfrep/perfrep/perfdata"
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

func TestKnownTraceValueKeepsItsNumberWithoutAllocating(t *testing.T) {
	set := &payloadSet{events: []tracedEvent{{format: new(tracefmt.Event), numbers: new(sync.Map)}}, payloads: make([]payload, 1)}
	s := &perfdata.Sample{Raw: make([]byte, 64)}
	for _, value := range []byte{1, 2, 1, 3, 2} {
		s.Raw[0] = value // the next sample takes the same memory
		if got := set.number(s); got != uint64(value) {
			t.Errorf("value %d has the number %d", value, got)
		}
	}
	if n := testing.AllocsPerRun(10, func() { set.number(s) }); n > 0 {
		t.Errorf("a known value took %v allocations", n)
	}
}
