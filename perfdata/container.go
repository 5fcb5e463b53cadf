package perfdata

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/perfrep/perfrep/internal/sys/mmap"
)

// A section is a range of a file.
type section struct{ offset, size uint64 }

func (f *fields) section() section { return section{f.u64(), f.u64()} }

// in returns as much of the section as the file holds, and whether that is all of it.
func (s section) in(file []byte) (data []byte, whole bool) {
	rest := file[min(s.offset, uint64(len(file))):]
	return rest[:min(s.size, uint64(len(rest)))], s.size <= uint64(len(rest))
}

// readFileHeader reads the attrs and features of a recording in file mode, and
// returns an input on its records.
func (r *Reader) readFileHeader(file *mmap.File) (input, error) {
	f := &fields{order: r.order, rest: file.Data[8:]}
	size, entrySize, attrs, data := f.u64(), f.u64(), f.section(), f.section()
	f.section() // event types, which nothing reads any more
	var bitmap []byte
	if size >= fileHeaderSize {
		bitmap = f.bytes(32)
	}
	if f.short {
		return input{}, errors.New("the file ends inside its header")
	}
	if room := data.offset - attrs.offset; attrs.offset < data.offset && attrs.size > room {
		r.damage.add(errors.New("the header is damaged: its table of events overlaps its records"))
		attrs.size = room
	}
	if err := r.readAttrs(file.Data, attrs, entrySize); err != nil {
		return input{}, err
	}
	records, whole := data.in(file.Data)
	switch {
	case data.size == 0 && data.offset < uint64(len(file.Data)):
		records = file.Data[data.offset:]
		r.damage.add(errors.New("the recorder didn't finish this file; its build IDs and last records are missing"))
	case !whole:
		r.damage.add(fmt.Errorf("the file is cut short: it holds %d of its %d bytes of records, and no table of build IDs", len(records), data.size))
	default:
		r.readFeatures(file.Data, bitmap, data.offset+data.size)
	}
	r.readEmbeddedSymbols(records)
	return input{file: file, window: records, offset: int64(min(data.offset, uint64(len(file.Data))))}, nil
}

func (r *Reader) readAttrs(file []byte, attrs section, entrySize uint64) error {
	const idsSize = 16
	table, whole := attrs.in(file)
	switch {
	case !whole:
		return errors.New("the file ends before its table of events does")
	case entrySize < minAttrSize+idsSize || entrySize > attrs.size:
		return fmt.Errorf("the table of events is damaged: %d bytes, in entries of %d", attrs.size, entrySize)
	case attrs.size/entrySize > maxEvents:
		return fmt.Errorf("the file has %d events; the limit is %d", attrs.size/entrySize, maxEvents)
	}
	idBytes := 0
	for f := (&fields{order: r.order, rest: table}); uint64(len(f.rest)) >= entrySize; {
		event := decodeAttr(r.order, f.bytes(entrySize-idsSize))
		// Valid lists don't overlap, so together they fit in the file.
		if ids, whole := f.section().in(file); whole && idBytes+len(ids) <= len(file) {
			idBytes += len(ids)
			event.IDs = appendWords(event.IDs, &fields{order: r.order, rest: ids}, uint64(len(ids)/8))
		}
		r.header.Events = append(r.header.Events, event)
	}
	return nil
}

// readFeatures reads the sections that the index at the given offset lists.
func (r *Reader) readFeatures(file, bitmap []byte, offset uint64) {
	index := &fields{order: r.order, rest: file[min(offset, uint64(len(file))):]}
	listed := featureBits(r.order, bitmap)
	var lost []feature
	for _, bit := range listed {
		data, whole := index.section().in(file)
		switch {
		case whole && !index.short:
			r.readFeature(bit, data)
		case bit == featureSimpleperfFile || bit == featureSimpleperfFile2:
			r.readFeature(bit, data) // each whole entry is of use
			r.simpleperf.damaged = true
		default:
			if lost = append(lost, bit); bit == featureBuildID {
				r.addBuildIDs(data)
			}
		}
	}
	if len(lost) > 0 {
		r.damage.add(fmt.Errorf("the file is cut short or damaged after its records: %d of the %d sections that describe them are lost%s",
			len(lost), len(listed), notableLoss(lost)))
	}
}

func notableLoss(lost []feature) string {
	switch {
	case slices.Contains(lost, featureBuildID):
		return ", among them the table of build IDs"
	case slices.Contains(lost, featureEventDesc):
		return ", among them the events' names"
	}
	return ""
}

// featureBits lists the set bits of the bitmap. That is an array of the
// recorder's longs, whose size matters only in big-endian order. It shows in
// where the bits of the first 32 features land, for some of those are always set.
func featureBits(order byteOrder, bitmap []byte) []feature {
	narrow := order.big && len(bitmap) > 0 && order.u32(bitmap[4:])&(1<<featureHostname|1<<featureOSRelease) == 0 &&
		order.u32(bitmap) > order.u32(bitmap[4:])
	var set []feature
	for at := 0; at < len(bitmap); at += 8 {
		word := order.u64(bitmap[at:])
		if narrow {
			word = bits.RotateLeft64(word, 32)
		}
		for ; word != 0; word &= word - 1 {
			set = append(set, feature(at*8+bits.TrailingZeros64(word)))
		}
	}
	return set
}
