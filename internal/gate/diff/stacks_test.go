package diff

import (
	"fmt"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/format/saved"
	"github.com/perfrep/perfrep/internal/gate/verdict"
)

// The stacks of the two sides are equal, and don't come in the order of their functions' names.
func TestTheCauseHasTheNamesOfItsStack(t *testing.T) {
	var runs Runs
	for side, cost := range map[Side]int{Base: 1000, Head: 3000} {
		for i := range 5 {
			run, err := saved.Read(strings.NewReader(fmt.Sprintf("z;a 2000\nz;b 2000\nz;c 2000\nz;y;d %d\nz;x;d 1000\n", cost+i)))
			if err != nil {
				t.Fatal(err)
			}
			runs.Add(side, fmt.Sprint(side, i), run)
		}
	}
	result, err := Compare(&runs, Options{Thresholds: verdict.Defaults})
	if err != nil {
		t.Fatal(err)
	}
	var path []string
	for _, step := range result.Events[0].Cause.Path {
		path = append(path, step.Key[len(step.Key)-1:])
	}
	if got := strings.Join(path, ";"); !strings.HasSuffix(got, "y;d") {
		t.Errorf("the cause is %s, want y;d", got)
	}
}
