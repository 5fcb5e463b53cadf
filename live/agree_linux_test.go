//go:build amd64 || arm64

package live_test

import (
	"bytes"
	"debug/elf"
	"errors"
	"slices"
	"testing"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/internal/sys/procmaps"
	"github.com/perfrep/perfrep/live"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/symbolize"
)

func TestLiveSymbolizeAndProfileAgree(t *testing.T) {
	for name, c := range map[string]struct {
		objcopy      []string
		inlined      bool
		namedByDWARF bool
	}{
		"symbols and DWARF": {inlined: true},
		"symbols alone":     {objcopy: []string{"--strip-debug"}},
		"DWARF alone":       {objcopy: []string{"--strip-all", "--keep-section=.debug*"}, inlined: true, namedByDWARF: true},
	} {
		t.Run(name, func(t *testing.T) {
			program := compile(t, "child")
			testenv.Run(t, "", "objcopy", append(c.objcopy, program)...)
			child := start(t, program, "deep", "1")
			process := child.open(t, live.Options{Inline: true})
			mappings := must(procmaps.Read(child.cmd.Process.Pid))
			code := *procmaps.Find(mappings, child.regs.PC())
			symbolizer := must(symbolize.New(dso.Search{}))
			defer symbolizer.Close()
			file := must(symbolizer.Open(program, ""))

			sampled, inlined, named := profileEveryByte(t, program, code), false, false
			for offset, fromProfile := range sampled {
				want := must(file.Lookup(offset))
				if want == nil {
					want = []symbolize.Frame{{}}
				}
				var fromLive []symbolize.Frame
				for _, f := range process.Name([]live.Frame{{PC: code.Start + perfdata.Address(offset-code.Offset)}}) {
					fromLive = append(fromLive, symbolize.Frame{Symbol: f.Symbol, Plain: f.Plain, Inlined: f.Inlined, Source: f.Source, Line: f.Line})
				}
				if !slices.Equal(fromLive, want) {
					t.Fatalf("at %#x live has %+v, symbolize %+v", offset, fromLive, want)
				}
				outermost := &want[len(want)-1]
				inlined, named = inlined || len(want) > 1, named || outermost.Symbol != ""
				if c.namedByDWARF { // as perf does, a profile names a function only from a symbol table
					outermost.Symbol = ""
				}
				if !slices.Equal(fromProfile, want) {
					t.Fatalf("at %#x profile has %+v, symbolize %+v", offset, fromProfile, want)
				}
			}
			if !named || inlined != c.inlined {
				t.Errorf("among %d offsets: names %t, inlined calls %t", len(sampled), named, inlined)
			}
		})
	}
}

// profileEveryByte returns the frames that a profile has for each offset of a program's .text.
func profileEveryByte(t *testing.T, program string, code procmaps.Mapping) map[dso.Offset][]symbolize.Frame {
	t.Helper()
	file := must(elf.Open(program))
	defer file.Close()
	text := file.Section(".text")

	var recording bytes.Buffer
	w := must(perfdata.NewWriter(&recording, &perfdata.Header{Pipe: true, Events: []*perfdata.Event{{
		Name: "cycles", SampleFields: perfdata.SampleIP | perfdata.SampleTID | perfdata.SamplePeriod | perfdata.SampleCallchain,
	}}}))
	err := w.Write(&perfdata.Mmap{
		Mode: perfdata.ModeUser, PID: 1, TID: 1, Path: program, Executable: true,
		Start: code.Start, Size: uint64(code.End - code.Start), Offset: uint64(code.Offset),
	})
	for i := range text.Size {
		ip := code.Start + perfdata.Address(text.Offset+i-uint64(code.Offset))
		err = errors.Join(err, w.Write(&perfdata.Sample{
			Mode: perfdata.ModeUser, PID: 1, TID: 1, IP: ip, Period: 1, Callchain: []perfdata.Address{perfdata.ContextUser, ip},
		}))
	}
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}

	reader := must(perfdata.NewReader(&recording))
	defer reader.Close()
	p := must(profile.Read(reader, profile.Options{Stacks: true, Inline: true, ByLine: true, ByAddress: true}))
	frames := map[dso.Offset][]symbolize.Frame{}
	for _, sample := range p.Samples {
		for _, id := range sample.Stack {
			f := p.Frames[id]
			frames[f.Address] = append(frames[f.Address], symbolize.Frame{Symbol: f.Symbol, Plain: f.Plain, Inlined: f.Inlined, Source: f.Source, Line: f.Line})
		}
	}
	if len(frames) != int(text.Size) {
		t.Fatalf("the profile has %d of %d offsets", len(frames), text.Size)
	}
	return frames
}
