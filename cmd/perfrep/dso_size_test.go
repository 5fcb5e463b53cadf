package main

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/perfdata"
)

func TestKernelSize(t *testing.T) {
	const text = 0xffffffff81000000
	for want, mapping := range map[string]perfdata.Mmap{
		"8192":    {Start: text, Size: 8192},
		"unknown": {Start: 0x15600000, Size: 0xffffffffaa9fffff}, // as perf 3.8 wrote it
	} {
		var data bytes.Buffer
		w, err := perfdata.NewWriter(&data, &perfdata.Header{Arch: "x86_64", Pipe: true, Events: []*perfdata.Event{
			{Name: "cycles", IDs: []uint64{1}, SampleFields: usualFields},
		}})
		if err != nil {
			t.Fatal(err)
		}
		mapping.PID, mapping.Mode, mapping.Offset, mapping.Path = -1, perfdata.ModeKernel, text, "[kernel.kallsyms]_text"
		sample := perfdata.Sample{ID: 1, PID: 1, TID: 1, Mode: perfdata.ModeKernel, IP: text + 16, Period: 1}
		sample.Time = 1e6
		if err := errors.Join(w.Write(&mapping), w.Write(&sample), w.Close()); err != nil {
			t.Fatal(err)
		}
		got := reportText(t, "-q", "-i", saveExport(t, data.String()), "-F", "dso,dso_size")
		if got = strings.Join(strings.Fields(got), " "); got != "[kernel.kallsyms] "+want {
			t.Errorf("got %q, want the size %s", got, want)
		}
	}
}
