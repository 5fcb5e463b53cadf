package diff

import (
	"encoding/csv"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/format/saved"
	"github.com/perfrep/perfrep/internal/gate/verdict"
	"github.com/perfrep/perfrep/internal/obj/sniff"
)

var draws = flag.Int("draws", 0, "measure the rates on PERFREP_COMMITS with so many draws of each commit")

// A commit is a row of the index of recorded commits.
type commit map[string]string

func readCommits(t *testing.T, root string) (commits []commit) {
	t.Helper()
	f, err := os.Open(filepath.Join(root, "index.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	r := csv.NewReader(f)
	r.Comma = '\t'
	lines, err := r.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range lines[1:] {
		c := commit{}
		for i, title := range lines[0] {
			c[title] = line[i]
		}
		commits = append(commits, c)
	}
	return commits
}

// readRuns adds a folder's runs to a side, and returns them.
func readRuns(t *testing.T, runs *Runs, side Side, folder string) []*run {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(folder, "*"))
	for _, path := range paths {
		f, err := os.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		in, err := saved.Read(sniff.Open(f))
		if f.Close(); err != nil {
			t.Fatal(err)
		}
		runs.Add(side, path, in)
	}
	return runs.sides[side]
}

func TestRatesOnRecordedCommits(t *testing.T) {
	root := os.Getenv("PERFREP_COMMITS")
	if root == "" || *draws == 0 {
		t.Skip("it needs -draws, and PERFREP_COMMITS to name a folder of recorded commits")
	}
	const runsASide = 5
	for _, c := range readCommits(t, root) {
		t.Run(c["program"]+"-"+c["commit"], func(t *testing.T) {
			t.Parallel()
			var runs Runs
			base, head := readRuns(t, &runs, Base, filepath.Join(root, c["program"], c["base"])), readRuns(t, &runs, Head, filepath.Join(root, c["program"], c["commit"]))
			opts := Options{Thresholds: verdict.Defaults, FixedTime: c["option"] == "--fixed-time"}
			if c["option"] == "--paired" {
				opts.Pairing = Paired
			}
			function := c["cause"][strings.LastIndexAny(c["cause"], ".:")+1:]
			random, failed, named, improved := rand.New(rand.NewPCG(1, 2)), 0, 0, 0
			for range *draws {
				bases, heads := random.Perm(len(base)), random.Perm(len(head))
				if runs.sides = [2][]*run{}; opts.Pairing == Paired {
					heads = bases
				}
				for i := range runsASide {
					runs.sides[Base], runs.sides[Head] = append(runs.sides[Base], base[bases[i]]), append(runs.sides[Head], head[heads[i]])
				}
				r, err := Compare(&runs, opts)
				if err != nil || r.Verdict() == Inconclusive {
					t.Fatal(r, err)
				}
				if r.Events[0].Count(verdict.Improved) > 0 {
					improved++
				}
				if r.Verdict() != Regression {
					continue
				}
				failed++
				if e := r.Events[0]; e.Cause != nil && strings.Contains(e.Cause.Culprit().Key, function) {
					named++
				}
			}
			rate := 100 * float64(failed) / float64(*draws)
			summary := fmt.Sprintf("should %s, goal %s: failed %.1f%%, a row improved %.1f%%", c["want"], c["goal"], rate, 100*float64(improved)/float64(*draws))
			if c["cause"] != "-" {
				summary += fmt.Sprintf(", cause named first in %d of %d", named, failed)
			}
			goal, err := strconv.ParseFloat(c["goal"], 64)
			if err == nil && (c["want"] == "pass" && rate > goal || c["want"] == "fail" && rate < goal || c["cause"] != "-" && 10*named < 9*failed) {
				t.Error(summary)
			} else {
				t.Log(summary)
			}
		})
	}
}
