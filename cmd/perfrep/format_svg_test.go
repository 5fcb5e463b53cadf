package main

import (
	"encoding/xml"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// flameHovers parses a picture, and returns the lines of each box's hover, callers first.
func flameHovers(t *testing.T, svg string) (hovers [][]string) {
	t.Helper()
	var picture struct {
		Titles []string `xml:"g>title"`
	}
	if err := xml.Unmarshal([]byte(svg), &picture); err != nil {
		t.Fatal(err)
	}
	for _, title := range picture.Titles {
		hovers = append(hovers, strings.Split(title, "\n"))
	}
	return hovers
}

func TestSVGAgreesWithPerf(t *testing.T) {
	for _, fixture := range []string{"c", "callchains"} {
		perf, err := os.ReadFile(testenv.Fixture(fixture + ".report"))
		if err != nil {
			t.Fatal(err)
		}
		var total int
		var want float64 // the share of the function step
		for line := range strings.Lines(string(perf)) {
			if cells := strings.Split(line, "\t"); line[0] != '#' && len(cells) == 6 {
				period, _ := strconv.Atoi(cells[2])
				if total += period; cells[5] == "[.] step\n" {
					want += float64(period)
				}
			}
		}
		want *= 100 / float64(total)

		hovers := flameHovers(t, reportText(t, "-i", testenv.Fixture(fixture+".data"), "--symfs="+testenv.Fixture("bin")+",flat", "--no-inline", "--format", "svg"))
		if root := fmt.Sprintf("100.00%%, period %d", total); hovers[0][1] != root {
			t.Errorf("%s: the root has %q, want %q", fixture, hovers[0][1], root)
		}
		var got, rounding float64
		for _, hover := range hovers {
			if _, self, found := strings.Cut(hover[len(hover)-1], "self "); found && hover[0] == "step" {
				share, _ := strconv.ParseFloat(strings.TrimSuffix(self, "%"), 64)
				got, rounding = got+share, rounding+0.005
			}
		}
		if got == 0 || math.Abs(got-want) > rounding {
			t.Errorf("%s: step has %.2f%%, and %.2f%% in perf's report", fixture, got, want)
		}
		if fixture == "c" && hovers[2][0] != hovers[3][1] {
			t.Errorf("without call chains, %q should be under its file, not %q", hovers[3], hovers[2])
		}
	}
}
