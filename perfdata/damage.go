package perfdata

import (
	"fmt"
	"maps"
	"slices"
)

// maxListed bounds the list of damage. The rest is only counted.
const maxListed = 10

// A damageLog collects what was wrong with the input.
type damageLog struct {
	listed       []error
	unlisted     int
	unlistedSize int64 // the bytes that were skipped there

	malformed  uint64 // records of a valid size whose content was not
	inexact    uint64 // samples with bytes that their event doesn't explain
	misaligned string // the file of a mapping that no kernel could have made
	textSize   int64
	textLine   string
}

func (log *damageLog) add(err error) {
	if len(log.listed) < maxListed {
		log.listed = append(log.listed, err)
	} else {
		log.unlisted++
	}
}

func (log *damageLog) addGap(g gap, atEnd bool) {
	if len(log.listed) == maxListed {
		log.unlisted, log.unlistedSize = log.unlisted+1, log.unlistedSize+g.size
		return
	}
	until := "to the next sound one"
	if atEnd {
		until = "to the end"
	}
	log.add(fmt.Errorf("at %s: a record is broken; skipped %d bytes, %s", g.where, g.size, until))
}

func (log *damageLog) addText(g gap) {
	if log.textSize += g.size; log.textLine == "" {
		log.textLine = g.first
	}
}

// Damage describes the parts of the input so far that were missing or had to be skipped.
func (r *Reader) Damage() []error {
	log := &r.damage
	damage := slices.Clone(log.listed)
	if r.source != nil && r.source.Damage() != nil { // the cause of the rest
		damage = slices.Insert(damage, 0, r.source.Damage())
	}
	if log.unlisted > 0 {
		damage = append(damage, fmt.Errorf("there is damage in %d more places, where %d bytes were skipped", log.unlisted, log.unlistedSize))
	}
	if log.malformed > 0 {
		damage = append(damage, fmt.Errorf("%d records were skipped: their content doesn't fit their type", log.malformed))
	}
	for _, file := range r.mapped {
		if err := file.Check(); err != nil {
			damage = append(damage, err)
		}
	}
	return damage
}

// Notes describes what was odd in the input so far, but is no proof of a loss.
func (r *Reader) Notes() []string {
	var notes []string
	if log := &r.damage; log.textSize > 0 {
		notes = append(notes, fmt.Sprintf("skipped %d bytes of messages that were saved with the records, as 2>&1 does: %q", log.textSize, log.textLine))
	}
	var unknown uint64
	var example RecordType
	for _, kind := range slices.Sorted(maps.Keys(r.records)) {
		if !kind.known() && !kind.isSimpleperf() {
			unknown, example = unknown+r.records[kind], kind
		}
	}
	if unknown > 0 {
		notes = append(notes, fmt.Sprintf("skipped %d records of unknown types, such as %d: a newer perf may have written them", unknown, example))
	}
	if r.damage.inexact > 0 {
		notes = append(notes, fmt.Sprintf("%d samples aren't the size that their event's fields add up to: "+
			"a newer perf wrote them, or the table of events is damaged", r.damage.inexact))
	}
	if r.records[TypeAuxtraceInfo] > 0 && r.records[TypeAuxtrace] > 0 && r.records[TypeSample] > 0 {
		notes = append(notes, "skipped the hardware trace beside the samples: perf inject --itrace turns it into samples too")
	}
	if r.damage.misaligned != "" {
		notes = append(notes, fmt.Sprintf("a mapping of %s isn't on a page boundary, so its record may be damaged and its names wrong", r.damage.misaligned))
	}
	return notes
}

// isMisaligned reports whether just one of a mapping's start and offset is off the
// page boundaries, which the kernel always keeps to. Tools that make up a mapping
// for each function of a JIT compiler keep to none, in its size either.
func (m *Mmap) isMisaligned() bool {
	const page = 4096
	return m.Mode == ModeUser && m.Size%page == 0 && (m.Start%page == 0) != (m.Offset%page == 0)
}

// damaged notes damage in the current stream, at the start of in's window.
func (r *Reader) damaged(in *input, format string, args ...any) {
	r.damage.add(fmt.Errorf("at %s: %s", r.where(in), fmt.Sprintf(format, args...)))
}

func (r *Reader) where(in *input) string {
	s := r.streams[0]
	where := fmt.Sprintf("byte %d", in.offset)
	if in.isInflated() {
		where = fmt.Sprintf("the compressed data before byte %d", s.plain.offset)
	}
	if s.name != "" {
		where += " of " + s.name
	}
	return where
}
