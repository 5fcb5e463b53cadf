package profile

import (
	"slices"

	"github.com/perfrep/perfrep/perfdata"
)

// runAt returns the frames of an address.
func (t *tracer) runAt(task *task, mode perfdata.CPUMode, address perfdata.Address, as role) frameRun {
	win := t.windowOf(task, mode, address)
	return t.runOf(place{win.offsetOf(address), win.region}, as)
}

// leafAt is runAt for a sampled address. Those are many and seldom repeat, so
// where all of a function's are alike they share one site.
func (t *tracer) leafAt(task *task, mode perfdata.CPUMode, address perfdata.Address) frameRun {
	win := t.windowOf(task, mode, address)
	offset, s := win.offsetOf(address), t.byID[win.region.sourceID()]
	if !t.opts.ByAddress && (!t.opts.needsDWARF() || s.table.LoadDWARF() != nil) {
		offset, _ = s.table.Span(offset)
	}
	return t.runOf(place{offset, win.region}, exact)
}

func (t *tracer) runOf(at place, as role) frameRun {
	key := siteKey(at.region, as)
	if s := t.sites.find(at.offset, key); s.key != 0 {
		return s.frames
	}
	return t.sites.add(at.offset, key, t.resolver.resolve(t.byID[at.region.sourceID()], at, as))
}

// runsAt is runAt for many addresses. The result is valid until the next call.
func (t *tracer) runsAt(task *task, mode perfdata.CPUMode, addresses []perfdata.Address, as role) []frameRun {
	t.runs = slices.Grow(t.runs[:0], len(addresses))
	runs := t.runs[:len(addresses)]
	var win *window
	for i, address := range addresses {
		if i == 0 || uint64(address-win.start) >= win.size {
			win = t.windowOf(task, mode, address)
		}
		if s := t.sites.find(win.offsetOf(address), siteKey(win.region, as)); s.key != 0 {
			runs[i] = s.frames
		} else {
			runs[i] = t.runOf(place{win.offsetOf(address), win.region}, as)
		}
	}
	return runs
}
