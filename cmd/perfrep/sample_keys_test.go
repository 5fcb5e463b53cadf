package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

const callsAndFaults = `#include <stdlib.h>
#include <string.h>
#include <unistd.h>
volatile long sum;
void leaf(int n) { for (int i = 0; i < n; i++) sum += i; }
void mid_inner(void) { leaf(9000000); }
void mid_outer(void) { mid_inner(); leaf(5000000); }
int main(void) {
	mid_outer();
	for (int i = 0; i < 30000; i++) getppid();
	memset(malloc(1 << 20), sum, 1 << 20);
	leaf(4000000);
}
`

// rowsOf returns a text report's rows, with single blanks between their words.
func rowsOf(text string) (rows []string) {
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) > 0 && words[0] != "#" {
			rows = append(rows, strings.Join(words, " "))
		}
	}
	return rows
}

func TestKeysOfAnySample(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "app.c"), []byte(callsAndFaults), 0o600); err != nil {
		t.Fatal(err)
	}
	testenv.Run(t, dir, "gcc", "-O0", "app.c", "-o", "app-12.3")
	testenv.Run(t, dir, "perf", "record", "-q", "-N", "-o", "perf.data", "-g", "--sample-cpu", "-e", "{cpu-clock,page-faults}", "./app-12.3")
	path := filepath.Join(dir, "perf.data")
	base := []string{"report", "--stdio", "-f", "-q", "-i", path, "-g", "none"}

	t.Run("agree with perf", func(t *testing.T) {
		for _, options := range []string{
			"--no-children -s comm -p ^mid_",
			"--children -s comm -p ^mid_", // perf then takes the outermost match
			"--no-children -s comm -p ^mid_inner -x",
			"--no-children -s socket,comm --show-cpu-utilization",
			"--no-children -F overhead_us,overhead_guest_sys,overhead_guest_us,comm",
			"--no-children --no-group -s dso,dso_size --dsos app-12.3,libc.so.6",
			"--no-children -s dso --group-sort-idx 1 --skip-empty --demangle-kernel",
		} {
			args := slices.Concat(base, strings.Fields(options))
			want, got := rowsOf(testenv.Run(t, "", "perf", args...)), rowsOf(reportText(t, args...))
			if len(want) == 0 || len(got) == 0 || got[0] != want[0] {
				t.Errorf("%s: the rows begin otherwise than perf's:\n%s", options, cmp.Diff(want, got))
			}
			if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" {
				t.Errorf("%s, -perf +perfrep:\n%s", options, diff)
			}
		}
	})

	t.Run("addr is the sampled address", func(t *testing.T) {
		want, _ := periodsByName(t, `^ *(\d+) +(\w+) *$`, testenv.Run(t, "", "perf", "script", "-f", "-G", "-i", path, "-F", "period,ip"))
		got, _ := periodsByName(t, `^ *(\d+) +0x(\w+) *$`, reportText(t, slices.Concat(base, []string{"--no-group", "-F", "period,addr"})...))
		if diff := cmp.Diff(want, got); diff != "" || len(got) < 3 {
			t.Errorf("-perf +perfrep:\n%s", diff)
		}
	})

	t.Run("symbol_size is the symbol's", func(t *testing.T) {
		leaf := regexp.MustCompile(`(?m)^leaf T \d+ (\d+)`).FindStringSubmatch(testenv.Run(t, dir, "nm", "-P", "-t", "d", "app-12.3"))
		rows := rowsOf(reportText(t, slices.Concat(base, []string{"--no-group", "-F", "symbol_size,sym"})...))
		if leaf == nil || !slices.Contains(rows, leaf[1]+" [.] leaf") {
			t.Errorf("nm says %q, and the rows are %q", leaf, rows)
		}
	})

	t.Run("in every format", func(t *testing.T) {
		for key, value := range map[string]string{"parent": "[other]", "comm_nodigit": "app-<N>.<N>", "socket": "000", "addr": "0x", "dso_size": "4096"} {
			args := []string{"-i", path, "--event", "cpu-clock", "--sort", key}
			escaped := strings.NewReplacer("<", "&lt;", ">", "&gt;").Replace(value)
			inJSON := strings.NewReplacer("<", `\u003c`, ">", `\u003e`).Replace(value)
			for _, format := range formatNames(t) {
				output := unpacked(t, format, reportText(t, append(args, "--format", format)...))
				if !strings.Contains(output, value) && !strings.Contains(output, escaped) && !strings.Contains(output, inJSON) {
					t.Errorf("--sort %s --format %s lacks %q", key, format, value)
				}
			}
			saved := saveExport(t, reportText(t, append(args, "--format", "json")...))
			if verdict := reportText(t, "diff", "--sort", key, "--event", "cpu-clock", "--all", saved, path); !strings.Contains(verdict, value) {
				t.Errorf("diff --sort %s lacks %q:\n%s", key, value, verdict)
			}
		}
		for format, column := range map[string]string{"csv": ",overhead_us,", "json": `"overhead_us": `, "markdown": "usr of cpu-clock"} {
			if output := reportText(t, "-i", path, "--show-cpu-utilization", "--format", format); !strings.Contains(output, column) {
				t.Errorf("--show-cpu-utilization --format %s lacks %q", format, column)
			}
		}
	})
}

func TestCgroupIDFollowsNamespaceRecords(t *testing.T) {
	dir := t.TempDir()
	testenv.Run(t, dir, "perf", "record", "-q", "-N", "-o", "perf.data", "--namespaces", "-e", "page-faults", "-c", "1", "sh", "-c", "true | true")
	args := []string{"report", "--stdio", "-f", "-q", "-i", filepath.Join(dir, "perf.data"), "-F", "period,cgroup_id"}
	want, got := rowsOf(testenv.Run(t, "", "perf", args...)), rowsOf(reportText(t, args...))
	if diff := cmp.Diff(want, got); diff != "" || len(got) == 0 {
		t.Errorf("-perf +perfrep:\n%s", diff)
	}
}
