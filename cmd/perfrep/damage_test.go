package main

import (
	"bytes"
	"encoding/binary"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/command"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// reportOnBytes saves data at path and reports on it, with no files but the fixtures' to be found.
func reportOnBytes(t testing.TB, path string, data []byte, args ...string) (result console.Status, stdout, stderr string) {
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	var out, messages strings.Builder
	args = append([]string{"-i", path, "--symfs", testenv.Fixture("bin") + ",flat"}, args...)
	return command.Run(&console.Console{Stdout: &out, Stderr: &messages}, args), out.String(), messages.String()
}

var sharesBySymbol = []string{"--sort", "sym", "--no-children", "-g", "none"}

func parseShares(report string) map[string]float64 {
	shares := map[string]float64{}
	for line := range strings.Lines(report) {
		if share, name, ok := strings.Cut(line, "% "); ok {
			shares[strings.TrimSpace(name)], _ = strconv.ParseFloat(strings.TrimSpace(share), 64)
		}
	}
	return shares
}

// dataSection returns where the records of a file are.
func dataSection(file []byte) (start, end int) {
	start = int(binary.LittleEndian.Uint64(file[40:]))
	return start, start + int(binary.LittleEndian.Uint64(file[48:]))
}

func TestKilledRecorderLosesNoSample(t *testing.T) {
	path := filepath.Join(t.TempDir(), "perf.data")
	for _, name := range []string{"c", "callchains", "zstd", "zstd-6.12", "two-events"} {
		whole := fixtureBytes(t, name+".data")
		_, want, _ := reportOnBytes(t, path, whole, sharesBySymbol...)
		_, end := dataSection(whole)
		killed := whole[:end]
		clear(killed[48:56])
		result, got, messages := reportOnBytes(t, path, killed, sharesBySymbol...)
		if result != console.Damaged || !maps.Equal(parseShares(got), parseShares(want)) || !strings.Contains(messages, "the recorder didn't finish") {
			t.Errorf("%s: status %d, %s\n%s\nwant\n%s", name, result, messages, got, want)
		}
	}
}

// A changed byte may go unnoticed, but then no row may gain much by it.
func TestChangedByteNeverMisleadsInSilence(t *testing.T) {
	path := filepath.Join(t.TempDir(), "perf.data")
	random := rand.New(rand.NewPCG(3, 4))
	for _, name := range []string{"cxx", "callchains"} {
		whole := fixtureBytes(t, name+".data")
		_, report, usual := reportOnBytes(t, path, whole, sharesBySymbol...)
		want := parseShares(report)
		start, end := dataSection(whole)
		for range 150 {
			data, at := slices.Clone(whole), start+random.IntN(end-start)
			data[at] ^= byte(1 + random.IntN(255))
			result, report, messages := reportOnBytes(t, path, data, sharesBySymbol...)
			got := parseShares(report)
			if result == console.NoResult || len(got) == 0 {
				t.Errorf("%s, byte %d: no report: %s", name, at, messages)
			}
			for symbol, share := range got {
				if math.Abs(share-want[symbol]) > 10 && messages == usual {
					t.Errorf("%s, byte %d: %s went from %v%% to %v%%", name, at, symbol, want[symbol], share)
				}
			}
		}
	}
}

func TestDamageThatWouldOnlyShiftTheRows(t *testing.T) {
	path := filepath.Join(t.TempDir(), "perf.data")
	whole := fixtureBytes(t, "cxx.data")
	const eventTableSize, offsetToPath = 32, 40
	start, _ := dataSection(whole)
	mappedOffset := start + bytes.Index(whole[start:], []byte("/shapes\x00"))
	mappedOffset = bytes.LastIndex(whole[:mappedOffset], []byte("\x00/")) + 1 - offsetToPath
	for at, want := range map[int]string{eventTableSize + 1: "overlaps its records", mappedOffset: "shapes isn't on a page boundary"} {
		data := slices.Clone(whole)
		data[at] ^= 0x10
		if _, report, messages := reportOnBytes(t, path, data); !strings.Contains(messages, want) || !strings.Contains(report, "geo::norm") {
			t.Errorf("byte %d: want %q in %s\n%s", at, want, messages, report)
		}
	}
}

func FuzzReport(f *testing.F) {
	for i, name := range []string{"c", "callchains", "group-read", "two-events", "cpu", "zstd"} {
		whole := fixtureBytes(f, name+".data")
		start, _ := dataSection(whole)
		f.Add(whole[:start+3000], byte(i))
	}
	pipe := fixtureBytes(f, "pipe-6.12.data")
	f.Add(pipe[:bytes.Index(pipe, []byte("workers\x00"))+12000], byte(0))
	views := [][]string{
		{}, {"--children", "-g"}, {"--group", "-n"}, {"--sort", "pid,cpu,srcline", "--header"}, {"--format", "json"},
		{"--format", "pprof"}, {"--format", "folded"}, {"--format", "svg"}, {"-H", "--time", "10%/2"}, {"--stable"},
	}
	path := filepath.Join(f.TempDir(), "perf.data")
	f.Fuzz(func(t *testing.T, data []byte, view byte) {
		result, report, messages := reportOnBytes(t, path, data, views[int(view)%len(views)]...)
		if result != console.Done && messages == "" || result == console.Regressed {
			t.Errorf("status %d, with %q and %d bytes of report", result, messages, len(report))
		}
	})
}
