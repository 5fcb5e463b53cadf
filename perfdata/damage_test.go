package perfdata

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/zstd"
	"pgregory.net/rapid"

	"github.com/perfrep/perfrep/internal/dev/property"
)

const smallSampleSize = 40

func pipeOf(t failer, dir string, records []Record) []byte {
	h := smallHeader()
	h.Pipe = true
	return writeFile(t, filepath.Join(dir, "pipe"), h, records)
}

// offsetOfSample finds the nth of smallRecords' samples by its address.
func offsetOfSample(data []byte, n int) int {
	return bytes.Index(data, binary.LittleEndian.AppendUint64(nil, 0x1000+uint64(n))) - recordHeaderSize
}

func without(samples []string, n int) []string {
	return slices.DeleteFunc(slices.Clone(samples), func(s string) bool { return strings.HasSuffix(s, fmt.Sprintf(" %x", 0x1000+n)) })
}

func TestBrokenRecordCostsOnlyItself(t *testing.T) {
	size := func(size uint16) func([]byte) {
		return func(b []byte) { binary.LittleEndian.PutUint16(b[6:], size) }
	}
	all := smallRecords(3000)
	for name, damage := range map[string]func(record []byte){
		"size 0":               size(0),
		"size 4":               size(4),
		"too short":            size(16),
		"into the next":        size(smallSampleSize + 16),
		"to an odd place":      size(smallSampleSize + 3),
		"onto a later record":  size(5 * smallSampleSize),
		"greatest size":        size(0xffff),
		"type 0":               func(b []byte) { b[0] = 0 },
		"huge type":            func(b []byte) { b[3] = 0x80 },
		"type with other size": func(b []byte) { b[0] = byte(TypeAuxtrace) },
		"all ones":             func(b []byte) { copy(b, bytes.Repeat([]byte{0xff}, smallSampleSize)) },
		"letters":              func(b []byte) { copy(b, bytes.Repeat([]byte{'x'}, smallSampleSize)) },
	} {
		for _, pipe := range []bool{false, true} {
			for _, n := range []int{10, 2950} { // a size may reach past the end
				h := smallHeader()
				h.Pipe = pipe
				data := writeFile(t, scratch(t), h, all)
				at := offsetOfSample(data, n)
				damage(data[at:])
				r, records := readBytes(t, data)
				want := fmt.Sprintf("[at byte %d: a record is broken; skipped 40 bytes, to the next sound one]", at)
				if got := fmt.Sprint(r.Damage()); got != want {
					t.Errorf("%s, pipe %v: got %s, want %s", name, pipe, got, want)
				}
				if diff := cmp.Diff(without(describeSamples(all), n), describeSamples(records)); diff != "" {
					t.Errorf("%s, pipe %v: -want +got:\n%s", name, pipe, diff)
				}
			}
		}
	}
}

// Noise of any length, anywhere, may cost the samples that it touches, but no
// other, and it never makes up a period.
func TestNoiseCostsOnlyWhatItTouches(t *testing.T) {
	const count = 6000
	all := smallRecords(count)
	whole := pipeOf(t, t.TempDir(), all)
	first := offsetOfSample(whole, 0)
	property.Check(t, func(t *rapid.T) {
		data := slices.Clone(whole)
		size := rapid.IntRange(2*smallSampleSize, 150_000).Draw(t, "size")
		from := rapid.IntRange(first, len(data)-size-smallSampleSize).Draw(t, "from")
		if clear(data[from:][:size]); rapid.Bool().Draw(t, "random") {
			_, _ = rand.NewChaCha8([32]byte{rapid.Byte().Draw(t, "seed")}).Read(data[from:][:size])
		}
		r, err := NewReader(iotest.HalfReader(bytes.NewReader(data)))
		must(t, err)
		defer r.Close()
		got := map[Address]bool{}
		for _, record := range readAll(t, r) {
			if s, ok := record.(*Sample); ok {
				if got[s.IP] = true; s.Period > count+5 {
					t.Fatalf("a sample has period %#x", s.Period)
				}
			}
		}
		for n := range count {
			at := first + n*smallSampleSize + n/100*recordHeaderSize
			if untouched := at+smallSampleSize <= from || at >= from+size; untouched && !got[0x1000+Address(n)] {
				t.Fatalf("lost sample %d at byte %d: %v", n, at, r.Damage())
			}
		}
		if r.Damage() == nil {
			t.Fatal("no damage was noted")
		}
	})
}

func TestLongListOfDamageIsSummedUp(t *testing.T) {
	data := pipeOf(t, t.TempDir(), smallRecords(90))
	for n := 0; n < 90; n += 3 {
		data[offsetOfSample(data, n)+6] = 0
	}
	r, records := readBytes(t, data)
	damage := r.Damage()
	if got := fmt.Sprint(damage[maxListed:]); got != "[there is damage in 20 more places, where 800 bytes were skipped]" || len(records) != 61 {
		t.Errorf("%d records, and %v", len(records), damage)
	}
}

func TestMessagesInAPipeAreOnlyNoted(t *testing.T) {
	const woken = "[ perf record: Woken up 1 times to write data ]"
	all := smallRecords(20)
	data := pipeOf(t, t.TempDir(), all)
	for _, text := range []string{woken + "\n", "ok\n", "\x1b[1mgrün\x1b[0m\r\n", strings.Repeat("a line\n", 200_000)} {
		for _, at := range []int{pipeHeaderSize, offsetOfSample(data, 7), len(data)} {
			r, records := readBytes(t, slices.Concat(data[:at], []byte(text), data[at:]))
			notes := r.Notes()
			if !cmp.Equal(all, records, sameContent) || r.Damage() != nil || len(notes) != 1 || !strings.Contains(notes[0], fmt.Sprint(len(text), " bytes")) {
				t.Errorf("%.20q at %d: %d records, damage %v, notes %v", text, at, len(records), r.Damage(), notes)
			}
		}
	}
}

func TestUnknownTypeIsOnlyNoted(t *testing.T) {
	all := smallRecords(2)
	r, records := readBytes(t, pipeOf(t, t.TempDir(), slices.Insert(slices.Clone(all), 2, Record(&Other{Type: 200, Body: make([]byte, 24)}))))
	if len(records) != 4 || r.Damage() != nil || !strings.Contains(fmt.Sprint(r.Notes()), "1 records of unknown types, such as 200") {
		t.Errorf("%d records, damage %v, notes %v", len(records), r.Damage(), r.Notes())
	}
}

func TestPipeCutBetweenRecords(t *testing.T) {
	start := []Record{&Other{Type: typeFinishedInit}}
	for name, c := range map[string]struct {
		records []Record
		cut     bool
	}{
		"whole":            {slices.Concat(start, smallRecords(200)), false},
		"cut":              {slices.Concat(start, smallRecords(150)), true},
		"from perf inject": {slices.Concat(start, []Record{&Round{}}, smallRecords(150)), false},
		"from elsewhere":   {smallRecords(150), false},
	} {
		if r, _ := readBytes(t, pipeOf(t, t.TempDir(), c.records)); (r.Damage() != nil) != c.cut {
			t.Errorf("%s: damage %v", name, r.Damage())
		}
	}
}

// samplesOf returns each sample's time and address, in the order of the input.
func samplesOf(t failer, data []byte) (samples [][2]uint64, r *Reader) {
	r, err := NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, nil
	}
	defer r.Close()
	for _, record := range readAll(t, r) {
		if s, ok := record.(*Sample); ok {
			samples = append(samples, [2]uint64{s.Time, uint64(s.IP)})
		}
	}
	return samples, r
}

func TestCutFixtureGivesAStartOfItsSamples(t *testing.T) {
	for _, name := range []string{"c", "callchains", "two-events", "group-read", "pipe", "pipe-6.12", "zstd", "zstd-6.12"} {
		data, err := os.ReadFile("../fixtures/" + name + ".data")
		must(t, err)
		all, _ := samplesOf(t, data)
		random, previous := rand.New(rand.NewPCG(1, 2)), 0
		for cut := 0; cut < len(data); cut += 1 + random.IntN(len(data)/60) {
			got, r := samplesOf(t, data[:cut])
			if len(got) < previous || len(got) > len(all) || !slices.Equal(got, all[:len(got)]) {
				t.Fatalf("%s cut at %d: %d samples, after %d at an earlier cut and of %d", name, cut, len(got), previous, len(all))
			}
			if previous = len(got); r != nil && !r.Header().Pipe && r.Damage() == nil {
				t.Errorf("%s cut at %d: no damage", name, cut)
			}
		}
		if got, r := samplesOf(t, data[:len(data)-1]); len(got) != len(all) || len(r.Damage()) != 1 {
			t.Errorf("%s less a byte: %d of %d samples, and %v", name, len(got), len(all), r.Damage())
		}
	}
}

// compressedPipe is a pipe with a compressed record for each piece, in which each 4000 bytes are flushed.
func compressedPipe(t testing.TB, pieces ...[]byte) (data []byte, starts []int) {
	data = pipeOf(t, t.TempDir(), nil)
	var packed bytes.Buffer
	z, err := zstd.NewWriter(&packed)
	must(t, err)
	for _, piece := range pieces {
		for block := range slices.Chunk(piece, max(4000, len(piece)/10)) {
			_, err := z.Write(block)
			must(t, errors.Join(err, z.Flush()))
		}
		starts = append(starts, len(data))
		data = binary.LittleEndian.AppendUint64(data, uint64(typeCompressed)|uint64(recordHeaderSize+packed.Len())<<48)
		data = append(data, packed.Next(packed.Len())...)
	}
	return data, starts
}

func rawSamples(t testing.TB, count int) []byte {
	data := pipeOf(t, t.TempDir(), slices.DeleteFunc(smallRecords(count), func(r Record) bool { _, is := r.(*Round); return is }))
	return data[offsetOfSample(data, 0):]
}

func TestDamagedCompressedRecords(t *testing.T) {
	raw := rawSamples(t, 900)
	check := func(name string, data []byte, samples int, says string) {
		t.Helper()
		if got, r := samplesOf(t, data); len(got) != samples || !strings.Contains(fmt.Sprint(r.Damage()), says) {
			t.Errorf("%s: %d samples and %v, want %d and %q", name, len(got), r.Damage(), samples, says)
		}
	}
	data, starts := compressedPipe(t, raw[:12000], raw[12000:24000], raw[24000:])
	check("whole", data, 900, "[]")
	check("cut in the last block", data[:len(data)-5], 800, "ends inside a record")

	shortened := slices.Clone(data[:len(data)-5])
	binary.LittleEndian.PutUint16(shortened[starts[2]+6:], uint16(len(shortened)-starts[2]))
	check("cut between records but in a block", shortened, 800, "ends in the middle")

	data[starts[1]+3] = 0xff
	check("a lost piece", binary.LittleEndian.AppendUint64(data, uint64(TypeFinishedRound)|recordHeaderSize<<48), 300, fmt.Sprintf("skipped the %d bytes of compressed records", len(data)-starts[2]-recordHeaderSize))

	raw[100*smallSampleSize+6] = 0
	data, _ = compressedPipe(t, raw[:12010], raw[12010:])
	check("broken inside", data, 899, "skipped 40 bytes")
}

func TestInflatedNoiseIsGivenUp(t *testing.T) {
	data, _ := compressedPipe(t, rawSamples(t, 10), make([]byte, 2*maxInflatedGap), rawSamples(t, 10))
	if got, r := samplesOf(t, data); len(got) != 10 || !strings.Contains(fmt.Sprint(r.Damage()), "it holds no records") {
		t.Errorf("%d samples and %v", len(got), r.Damage())
	}
}

func TestInflatingHasALimit(t *testing.T) {
	data, starts := compressedPipe(t, make([]byte, 8<<20))
	z := newInflater()
	defer z.stop()
	z.allowed = 0 // as if the grant were used up
	z.feed(data[starts[0]+recordHeaderSize:])
	if n, err := io.Copy(io.Discard, z); err == nil || !strings.Contains(err.Error(), "limit") || n > maxRatio*int64(len(data)) {
		t.Errorf("%d bytes of %d inflated to %d: %v", len(data), 8<<20, n, err)
	}
}

func lastError(data []byte) error {
	r, err := NewReader(bytes.NewReader(data))
	if err != nil {
		return err
	}
	defer r.Close()
	for err == nil {
		_, err = r.Next()
	}
	return err
}

func TestPipeWhoseEventsComeLate(t *testing.T) {
	header, sample := pipeOf(t, t.TempDir(), nil), rawSamples(t, 1)
	magic, attrs := header[:pipeHeaderSize], header[pipeHeaderSize:]
	if err := lastError(slices.Concat(magic, sample, attrs)); !errors.Is(err, errNoEvents) {
		t.Errorf("at the end: %v", err)
	}
	if err := lastError(slices.Concat(magic, bytes.Repeat(slices.Concat(attrs, sample), maxDecoders+2))); !strings.Contains(err.Error(), "limit") {
		t.Errorf("all the time: %v", err)
	}
}
