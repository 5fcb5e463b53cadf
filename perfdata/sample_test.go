package perfdata

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func headerWith(fields SampleField) *Header {
	return &Header{Events: []*Event{{IDs: []uint64{1}, SampleFields: usualFields | fields, Flags: FlagSampleIDAll}}}
}

// eachChunk calls visit for each chunk of a recording.
func eachChunk(t testing.TB, r *Reader, visit func(*Chunk, *Cursor)) {
	for {
		chunk, err := r.NextChunk(blockSize)
		if errors.Is(err, io.EOF) {
			must(t, r.Close())
			return
		}
		must(t, err)
		cursor, err := chunk.Cursor()
		must(t, err)
		visit(chunk, &cursor)
		chunk.Release()
	}
}

func openWritten(t testing.TB, h *Header, records ...Record) *Reader {
	path := filepath.Join(t.TempDir(), "perf.data")
	writeFile(t, path, h, records)
	r, err := Open(path)
	must(t, err)
	return r
}

// A round trip can't show that both sides have the same wrong layout.
func TestBigEndianBitFields(t *testing.T) {
	h := headerWith(SampleBranchStack | SampleWeightStruct)
	h.BigEndian = true
	const flags = BranchMispredicted | BranchAborted | 0x1234<<4 | 6<<20
	data := writeFile(t, filepath.Join(t.TempDir(), "perf.data"), h, []Record{
		&Sample{Branches: []Branch{{1, 2}}, BranchFlags: []BranchFlag{flags}, Weight: 3, Weight2: 4, Weight3: 5},
	})
	want := binary.BigEndian.AppendUint64(nil, 1<<63|1<<60|0x1234<<44|6<<40)
	if want = append(want, 0, 5, 0, 4, 0, 0, 0, 3); !bytes.Contains(data, want) {
		t.Errorf("no %x in %x", want, data)
	}
	if flags.Cycles() != 0x1234 || flags.Type() != 6 {
		t.Errorf("%#x cycles, type %d", flags.Cycles(), flags.Type())
	}
}

func TestExpandClearsAReusedSample(t *testing.T) {
	s := Sample{Cgroup: 7, Branches: []Branch{{1, 2}}}
	first, second := &Sample{CPU: -1, ID: 1, Callchain: []Address{3, 4}}, &Sample{CPU: -1, ID: 1, Callchain: []Address{5}}
	want := []*Sample{first, second}
	eachChunk(t, openWritten(t, headerWith(SampleID|SampleCallchain), first, second), func(_ *Chunk, c *Cursor) {
		for ; c.Next(&s) && c.Expand(&s); want = want[1:] {
			if diff := cmp.Diff(want[0], &s, sameContent); diff != "" {
				t.Error(diff)
			}
		}
	})
	if len(want) > 0 {
		t.Errorf("%d samples are missing", len(want))
	}
}

func TestWriterReplacesAnotherEventsID(t *testing.T) {
	h := headerWith(SampleIdentifier)
	h.Events = append(h.Events, &Event{IDs: []uint64{2}, SampleFields: h.Events[0].SampleFields})
	r := openWritten(t, h, &Sample{Event: 1, ID: 1})
	defer r.Close()
	if s := readAll(t, r)[0].(*Sample); s.Event != 1 || s.ID != 2 {
		t.Errorf("event %d, ID %d", s.Event, s.ID)
	}
}

func TestChunksListSwitchesOnRequest(t *testing.T) {
	for want := range 2 {
		r, got := openWritten(t, headerWith(0), &Switch{Out: true}), 0
		if want == 1 {
			r.IncludeSwitches()
		}
		if eachChunk(t, r, func(c *Chunk, _ *Cursor) { got += len(c.Side) }); got != want {
			t.Errorf("got %d side records, want %d", got, want)
		}
	}
}
