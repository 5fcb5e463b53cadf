package source

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/profile"
)

func fixture(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(testenv.Fixture(name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func gzipped(t *testing.T, content string) string {
	t.Helper()
	var packed strings.Builder
	w := gzip.NewWriter(&packed)
	_, err := io.WriteString(w, content)
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return packed.String()
}

// inFolderOf makes the working directory a new one that holds the files.
func inFolderOf(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, content := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}

// perfsSamples sums the Samples column of the report that perf made of a fixture.
func perfsSamples(t *testing.T, name string) (total uint64) {
	t.Helper()
	for line := range strings.Lines(fixture(t, name+".report")) {
		if cells := strings.Split(line, "\t"); line[0] != '#' && len(cells) > 1 {
			count, err := strconv.ParseUint(cells[1], 10, 64)
			if err != nil {
				t.Fatal(err)
			}
			total += count
		}
	}
	return total
}

func TestEveryFormOfInputHasPerfsSamples(t *testing.T) {
	file, stream, archive := fixture(t, "c.data"), fixture(t, "pipe.data"), fixture(t, "archive-v1.zip")
	inFolderOf(t, map[string]string{
		"plain": file, "packed": gzipped(t, file), "archive": archive, "packed archive": gzipped(t, archive),
		"unpacked/.build-id/00": "", "unpacked/app.data": file,
	})
	for name, c := range map[string]struct {
		path, stdin, report string
		reread              bool
	}{
		"file":                {path: "plain", report: "c"},
		"packed file":         {path: "packed", report: "c"},
		"--threads":           {path: testenv.Fixture("threads.data"), report: "threads"},
		"perf archive":        {path: "unpacked", report: "c"},
		"archive":             {path: "archive", report: "archive-v1"},
		"packed archive":      {path: "packed archive", report: "archive-v1"},
		"piped archive":       {path: "-", stdin: archive, report: "archive-v1"},
		"stream":              {path: "-", stdin: stream, report: "pipe"},
		"piped file":          {path: "-", stdin: file, report: "c"},
		"packed stream twice": {path: "-", stdin: gzipped(t, stream), report: "pipe", reread: true},
	} {
		t.Run(name, func(t *testing.T) {
			temp := t.TempDir()
			t.Setenv("TMPDIR", temp)
			s, err := Open(c.path, strings.NewReader(c.stdin), dso.Search{}, c.reread)
			if err != nil {
				t.Fatal(err)
			}
			if s.Stream != (c.path == "-") || s.IsArchive() != (c.report == "archive-v1") {
				t.Errorf("Stream is %v, and IsArchive %v", s.Stream, s.IsArchive())
			}
			if c.reread {
				if first, last, err := s.SampleSpan(); err != nil || first >= last {
					t.Errorf("the samples run from %d to %d, %v", first, last, err)
				}
			}
			if got, want := countSamples(t, s), perfsSamples(t, c.report); got != want {
				t.Errorf("got %d samples, and perf %d", got, want)
			}
			s.Close()
			if left, _ := os.ReadDir(temp); len(left) > 0 {
				t.Errorf("%v is left behind", left)
			}
		})
	}
}

func countSamples(t *testing.T, s *Source) (total uint64) {
	t.Helper()
	files, release, err := s.Files()
	if err != nil {
		t.Fatal(err)
	}
	defer release()
	p, err := files.Read(s.Reader, profile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, sample := range p.Samples {
		total += sample.Count
	}
	return total
}

func TestBytesOfACutStream(t *testing.T) {
	whole := fixture(t, "pipe.data")
	packed := gzipped(t, whole)
	s, err := Open("-", strings.NewReader(packed[:len(packed)*3/4]), dso.Search{}, true)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	if s.Damage == nil || !strings.Contains(s.Damage.Error(), "cut short") {
		t.Errorf("the damage is %v", s.Damage)
	}
	parts, err := s.Parts(true)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := io.ReadAll(parts[0].Content); err != nil || len(got) < len(whole)/2 || !bytes.HasPrefix([]byte(whole), got) {
		t.Errorf("got %d bytes that are not most of the recording's start, %v", len(got), err)
	}
}

func TestOpenSaysWhatToDo(t *testing.T) {
	inFolderOf(t, map[string]string{
		"app.data.zst": "", "all/" + packedSymbols: "", "two/.build-id/00": "", "two/a.data": "", "two/b.data": "",
	})
	for path, want := range map[string]string{
		DefaultPath: "name a recording with -i",
		"app.data":  "did you mean app.data.zst?",
		"all":       "run tar xf " + packedSymbols,
		"two":       "2 files named *.data: say -i RECORDING --symfs two",
	} {
		if _, err := Open(path, nil, dso.Search{}, false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q in it", path, err, want)
		}
	}
}

// TestSampleSpanIsPerfs checks the pass that stands in for a header's times
// against a header that has them.
func TestSampleSpanIsPerfs(t *testing.T) {
	s, err := Open(testenv.Fixture("c.data"), nil, dso.Search{}, false)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	h := s.Reader.Header()
	if first, last, err := s.SampleSpan(); err != nil || first != h.FirstSample || last != h.LastSample {
		t.Errorf("got %d to %d, %v; perf wrote %d to %d", first, last, err, h.FirstSample, h.LastSample)
	}
}
