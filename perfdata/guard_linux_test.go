package perfdata_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/perfdata"
)

func TestFileShrinksBetweenRecords(t *testing.T) {
	data, err := os.ReadFile(testenv.Fixture("c.data"))
	path := filepath.Join(t.TempDir(), "perf.data")
	if err := errors.Join(err, os.WriteFile(path, data, 0o600)); err != nil {
		t.Fatal(err)
	}
	r, err := perfdata.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	var other *perfdata.Other
	for other == nil || len(other.Body) == 0 {
		record, err := r.Next()
		if err != nil {
			t.Fatal(err)
		}
		other, _ = record.(*perfdata.Other)
	}
	if err := os.Truncate(path, 0); err != nil {
		t.Fatal(err)
	}
	if !bytes.Contains(data, other.Body) {
		t.Errorf("the last record has changed to %x", other.Body)
	}
	for range 2 {
		if _, err := r.Next(); err == nil || errors.Is(err, io.EOF) || !strings.Contains(err.Error(), path+": cut short") {
			t.Errorf("got %v", err)
		}
	}
}
