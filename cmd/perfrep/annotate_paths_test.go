package main

import (
	"path/filepath"
	"testing"

	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/perfdata"
)

func TestAnnotationTellsFilesOfOneNameApartByPath(t *testing.T) {
	t.Parallel()
	var records []perfdata.Record
	var path string
	for i, instruction := range []string{"pause", "lfence"} {
		source := ".globl _start; .type _start, @function; _start: " + instruction + "; ret; .size _start, . - _start"
		dir := compileIn(t, "app.s", source, "clang", "--target=x86_64-linux-gnu", "-nostdlib", "-static", "-fuse-ld=lld")
		image := testenv.ReadFile(t, dir, "app")
		_, offset := testenv.ELFSymbol(t, image, "_start")
		const base = 0x7f0000000000
		pid := int32(2 + i)
		path = filepath.Join(dir, "app")
		records = append(records,
			&perfdata.Mmap{Moment: perfdata.Moment{Time: 3e9}, Mode: perfdata.ModeUser, PID: pid, TID: pid, Start: base, Size: uint64(len(image)), Path: path, Executable: true},
			&perfdata.Sample{Moment: perfdata.Moment{Time: 4e9}, Mode: perfdata.ModeUser, PID: pid, TID: pid, IP: perfdata.Address(base + offset), Period: 5e6})
	}
	recording := clockRecording(t, records...)
	expectRows(t, annotation(t, recording, "--dsos", "app"), "lfence", "pause")
	expectRows(t, annotation(t, recording, "--dsos", path), "lfence", "!pause")
}
