package saved

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	pprof "github.com/google/pprof/profile"

	"github.com/perfrep/perfrep/internal/number/capped"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// A pprofBuilder makes an Input of a profile.proto.
type pprofBuilder struct {
	*builder
	locations  map[*pprof.Location][]profile.FrameID
	functions  map[pprofFunction]profile.FrameID
	comms      map[string]*profile.Thread
	framesLeft int
}

// A pprofFunction is what makes a frame with a name.
type pprofFunction struct {
	*pprof.Function
	mapping *pprof.Mapping
	inlined bool
}

func readPprof(r io.Reader) (*Input, error) {
	data, err := io.ReadAll(atMost(r, maxPprofSize))
	if err != nil {
		return nil, err
	}
	p, err := parsePprof(data)
	if err != nil {
		return nil, err
	}
	b := pprofBuilder{
		builder:   newBuilder("a pprof profile", len(data)),
		locations: make(map[*pprof.Location][]profile.FrameID), functions: make(map[pprofFunction]profile.FrameID),
		comms: make(map[string]*profile.Thread), framesLeft: frameAllowance + framesPerByte*len(data),
	}
	b.addField(report.Symbol)
	if slices.ContainsFunc(p.Mapping, func(m *pprof.Mapping) bool { return m.File != "" && m.File != unknownName }) {
		b.addField(report.DSO)
	}
	if hasComms(p) {
		b.addField(report.Comm)
	}
	var events []pprofEvent
	events, b.Uncounted = pprofEvents(p)
	for _, e := range events {
		b.addEvent(e.name, report.Weight{})
	}
	for _, s := range p.Sample {
		if err := b.addSample(s, events); err != nil {
			return nil, err
		}
	}
	var sum uint64
	for _, total := range b.Totals {
		if sum = capped.Add(sum, max(total.Period, total.Samples)); sum == math.MaxUint64 {
			return nil, errors.New("the values of the pprof profile are too large to add up")
		}
	}
	return b.finish(), nil
}

func parsePprof(data []byte) (*pprof.Profile, error) {
	if err := checkPprofFields(data); err != nil {
		return nil, err
	}
	p, err := pprof.ParseUncompressed(data)
	if err == nil {
		err = p.CheckValid()
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("the pprof profile is damaged or cut short: %w", err)
	case len(p.Sample) == 0:
		return nil, errors.New("the pprof profile has no samples: profile a longer run")
	case len(p.SampleType) > maxSampleTypes:
		return nil, fmt.Errorf("the pprof profile has more than %d sample types, the limit for a saved run", maxSampleTypes)
	case slices.ContainsFunc(p.Sample, func(s *pprof.Sample) bool { return slices.Min(s.Value) < 0 }):
		return nil, errors.New("the pprof profile has negative values, as the difference of two has: give each run as a file of its own")
	}
	return p, nil
}

func hasComms(p *pprof.Profile) bool {
	return !slices.ContainsFunc(p.Sample, func(s *pprof.Sample) bool { return len(s.Label["comm"]) == 0 })
}

// addSample adds a sample for each event that s has a value of.
func (b *pprofBuilder) addSample(s *pprof.Sample, events []pprofEvent) error {
	thread, err := b.threadOf(s)
	if err != nil {
		return err
	}
	stack, err := b.stack(s.Location)
	if err != nil {
		return err
	}
	running := b.running(stack)
	for i, e := range events {
		w, total := e.weigh(s.Value), &b.Totals[i]
		if w.Period == 0 {
			continue
		}
		if b.framesLeft -= len(stack); b.framesLeft < 0 || len(b.Profile.Samples) == maxPprofEntries {
			return errPprofStacks
		}
		b.Profile.Samples = append(b.Profile.Samples,
			profile.Sample{Event: i, Thread: thread, CPU: -1, Frame: running, Stack: stack, Count: w.Samples, Period: w.Period})
		total.Samples, total.Period = capped.Add(total.Samples, w.Samples), capped.Add(total.Period, w.Period)
	}
	return nil
}

func (b *pprofBuilder) threadOf(s *pprof.Sample) (*profile.Thread, error) {
	at := noKeys
	if slices.Contains(b.Keys, report.Comm) {
		at.comm = s.Label["comm"][0]
	}
	if b.comms[at.comm] == nil {
		b.comms[at.comm] = b.thread(at)
	}
	return b.comms[at.comm], b.names.spend(&at)
}

// stack returns the frames of some locations, innermost first as they are.
func (b *pprofBuilder) stack(locations []*pprof.Location) ([]profile.FrameID, error) {
	depth := 0
	for _, loc := range locations {
		depth += max(1, len(loc.Line))
	}
	switch b.framesLeft -= depth; {
	case depth > maxDepth || b.framesLeft < 0:
		return nil, errPprofStacks
	case depth == 0:
		return []profile.FrameID{b.frame(frameKeys{})}, nil
	}
	stack := make([]profile.FrameID, 0, depth)
	for _, loc := range locations {
		if b.locations[loc] == nil {
			frames, err := b.framesAt(loc)
			if err != nil {
				return nil, err
			}
			b.locations[loc] = frames
		}
		stack = append(stack, b.locations[loc]...)
	}
	return stack, nil
}

// framesAt returns a frame for each line of a location. All but the last are inlined.
func (b *pprofBuilder) framesAt(loc *pprof.Location) ([]profile.FrameID, error) {
	frames := make([]profile.FrameID, max(1, len(loc.Line)))
	for i := range frames {
		f := pprofFunction{mapping: loc.Mapping, inlined: i < len(frames)-1}
		if i < len(loc.Line) {
			f.Function = loc.Line[i].Function
		}
		id, known := b.functions[f]
		if !known {
			c, named := f.frameKeys(loc.Address)
			if err := b.names.spend(&rowKeys{frameKeys: c}); err != nil {
				return nil, err
			}
			if id = b.frame(c); named {
				b.functions[f] = id
				// Go's names aren't mangled, though main.cold looks like a piece of C's main.
				b.Profile.Frames[id].Plain = b.Profile.Frames[id].Plain || strings.HasSuffix(f.Filename, ".go")
			}
		}
		frames[i] = id
	}
	return frames, nil
}

// frameKeys prefers the name that the file has, so that it is demangled as a
// recording's is. Without a name, it goes by the address's offset in the file.
func (f pprofFunction) frameKeys(address uint64) (c frameKeys, named bool) {
	c = frameKeys{level: '.', inlined: f.inlined}
	if m := f.mapping; m != nil {
		c.dso, address = m.File, address-m.Start+m.Offset
		if strings.HasPrefix(m.File, kernelName) { // perf appends a symbol, such as _text
			c.dso = kernelName
		}
		if c.dso == kernelName || strings.HasSuffix(m.File, ".ko") || strings.Contains(m.File, ".ko.") {
			c.level = 'k'
		}
	}
	if f.Function != nil {
		c.symbol = cmp.Or(f.SystemName, f.Name)
	}
	if named = c.symbol != ""; !named {
		c.symbol = fmt.Sprintf("%#x", address)
	}
	return c, named
}
