package profile_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"testing"

	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

type failer interface {
	Helper()
	Fatal(...any)
}

func must(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newHeader() *perfdata.Header {
	return &perfdata.Header{Arch: "x86_64", Events: []*perfdata.Event{{
		Name: "cpu-clock", Type: 1, IDs: []uint64{1}, Flags: perfdata.FlagSampleIDAll,
		SampleFields: perfdata.SampleIP | perfdata.SampleTID | perfdata.SampleTime | perfdata.SamplePeriod,
	}}}
}

func writeRecords(out io.Writer, h *perfdata.Header, records []perfdata.Record) error {
	w, err := perfdata.NewWriter(out, h)
	if err != nil {
		return err
	}
	for _, record := range records {
		err = errors.Join(err, w.Write(record))
	}
	return errors.Join(err, w.Close())
}

func writeFile(t failer, path string, h *perfdata.Header, records []perfdata.Record) {
	t.Helper()
	f, err := os.Create(path)
	must(t, err)
	must(t, errors.Join(writeRecords(f, h, records), f.Close()))
}

// A division is one way to read a recording.
type division struct {
	workers, chunkSize, waitingBudget int
	asStream                          bool
}

func (d division) read(t failer, path string, opts profile.Options) *profile.Profile {
	t.Helper()
	p := d.readDamaged(t, path, opts)
	must(t, errors.Join(p.Damage...))
	return p
}

func (d division) readDamaged(t failer, path string, opts profile.Options) (p *profile.Profile) {
	t.Helper()
	d.open(t, path, func(r *perfdata.Reader) (err error) {
		opts.Workers = d.workers
		p, err = profile.ReadTuned(r, opts, d.chunkSize, d.waitingBudget)
		return err
	})
	return p
}

func (d division) open(t failer, path string, use func(*perfdata.Reader) error) {
	t.Helper()
	open := perfdata.Open
	if d.asStream {
		f, err := os.Open(path)
		must(t, err)
		defer f.Close()
		open = func(string) (*perfdata.Reader, error) { return perfdata.NewReader(f) }
	}
	r, err := open(path)
	must(t, err)
	defer r.Close()
	must(t, use(r))
}

var usual = division{workers: 2, chunkSize: 1 << 20, waitingBudget: 1 << 24}

func profileOf(t *testing.T, h *perfdata.Header, opts profile.Options, records ...perfdata.Record) *profile.Profile {
	t.Helper()
	path := t.TempDir() + "/perf.data"
	writeFile(t, path, h, records)
	return usual.read(t, path, opts)
}

// periods sums a profile by "event comm file+offset".
func periods(p *profile.Profile) map[string]uint64 {
	sums := map[string]uint64{}
	for _, s := range p.Samples {
		frame, file := p.Frames[s.Frame], "[unknown]"
		if frame.File != nil {
			file = frame.File.Name
		}
		sums[placeName(s.Event, s.Thread.Comm, file, uint64(frame.Offset))] += s.Period
	}
	return sums
}

func placeName(event int, comm, file string, offset uint64) string {
	return fmt.Sprintf("%d %s %s+%x", event, comm, file, offset)
}

func at(time uint64) perfdata.Moment { return perfdata.Moment{Time: time} }

func sample(time uint64, tid int32, ip perfdata.Address, period uint64) *perfdata.Sample {
	return &perfdata.Sample{Moment: at(time), Mode: perfdata.ModeUser, PID: tid, TID: tid, IP: ip, Period: period}
}

func mmap(time uint64, pid int32, start perfdata.Address, size uint64, path string) *perfdata.Mmap {
	return &perfdata.Mmap{Moment: at(time), Mode: perfdata.ModeUser, PID: pid, TID: pid, Start: start, Size: size, Path: path, Executable: true}
}
