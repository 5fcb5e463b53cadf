package perfdata

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

// What Android's simpleperf adds to perf's format.
const (
	featureSimpleperfFile  feature = 128
	featureSimpleperfMeta  feature = 129
	featureSimpleperfFile2 feature = 132

	typeSimpleperfKallsyms RecordType = 32769
	typeSimpleperfDSO      RecordType = 32770
	typeSimpleperfSymbol   RecordType = 32771
	// A record of over 64 KiB is stored, header and all, in the bodies of a run of SPLIT records.
	typeSimpleperfSplit    RecordType = 32772
	typeSimpleperfSplitEnd RecordType = 32773
	// typeSimpleperfEventID lists the IDs of events opened after the header was written.
	typeSimpleperfEventID RecordType = 32774

	// protJITSymfile marks the mapping of one compiled method. Its file only
	// describes the code, by address.
	protJITSymfile = 0x4000
)

var errEmbeddedSymbols = errors.New("some of the symbols that simpleperf stored are damaged or cut short")

// simpleperfExtras gathers the symbols of a recording while that is opened.
type simpleperfExtras struct {
	files    []simpleperfFile
	listed   bool              // a feature holds the files, so no record does
	byID     map[uint64]int    // the index in files for the ID of a DSO record
	mapped   map[string]uint64 // by path, the lowest offset that was mapped as code
	split    []byte            // the parts so far of a long record
	kallsyms []byte
	damaged  bool
}

// readSimpleperfFeature reads one of the three features above.
func (r *Reader) readSimpleperfFeature(bit feature, f *fields) {
	if r.simpleperf == nil {
		r.simpleperf = new(simpleperfExtras)
	}
	switch bit {
	case featureSimpleperfFile:
		r.simpleperf.readFiles(f, decodeFile)
	case featureSimpleperfFile2:
		r.simpleperf.readFiles(f, decodeFile2)
	default:
		for len(f.rest) > 0 {
			if key, value := f.cString(), f.cString(); key == "event_type_info" && !f.short {
				r.nameSimpleperfEvents(value)
			}
		}
	}
}

func (s *simpleperfExtras) readFiles(f *fields, decode func(*fields) simpleperfFile) {
	s.listed = true
	for len(f.rest) > 0 {
		entry := &fields{order: f.order, rest: f.bytes(uint64(f.u32()))}
		if file := decode(entry); f.short || entry.short {
			s.damaged = true
		} else {
			s.files = append(s.files, file)
		}
	}
}

// nameSimpleperfEvents names events as simpleperf does, from lines of "name,type,config".
func (r *Reader) nameSimpleperfEvents(list string) {
	names := map[string]string{}
	for line := range strings.SplitSeq(list, "\n") {
		beforeConfig := line[:max(strings.LastIndexByte(line, ','), 0)]
		if end := strings.LastIndexByte(beforeConfig, ','); end > 0 {
			names[line[end:]] = line[:end]
		}
	}
	modifier := map[EventFlag]string{FlagExcludeKernel: ":u", FlagExcludeUser: ":k"}
	for i, event := range r.header.Events {
		if name := names[fmt.Sprintf(",%d,%d", event.Type, event.Config)]; name != "" {
			r.names[i], r.stale = name+modifier[event.Flags&(FlagExcludeKernel|FlagExcludeUser)], true
		}
	}
}

// isSimpleperf tells simpleperf's recordings from perf's without a look at all records.
func (r *Reader) isSimpleperf(records []byte) bool {
	cmdline := r.header.Cmdline
	return r.simpleperf != nil || len(cmdline) > 0 && strings.HasPrefix(path.Base(cmdline[0]), "simpleperf") ||
		len(records) >= recordHeaderSize && r.order.kind(records) >= typeSimpleperfKallsyms
}

// readEmbeddedSymbols completes the header of a file whose features have been
// read, so that no sample is seen before its symbol.
func (r *Reader) readEmbeddedSymbols(records []byte) {
	if !r.isSimpleperf(records) {
		return
	}
	s := r.simpleperf
	if r.simpleperf = nil; s == nil {
		s = new(simpleperfExtras)
	}
	s.scan(r.order, records)
	for _, file := range s.files {
		if len(file.Symbols) > 0 {
			file.translate(s.mapped)
			r.header.Embedded = append(r.header.Embedded, file.EmbeddedFile)
		}
	}
	r.header.Kallsyms = s.kallsyms
	if s.damaged {
		r.damage.add(errEmbeddedSymbols)
	}
}

// scan reads what the records add. Unless the file is old, that ends before the first sample.
func (s *simpleperfExtras) scan(order byteOrder, records []byte) {
	s.byID, s.mapped = map[uint64]int{}, map[string]uint64{}
	old := !s.listed || slices.ContainsFunc(s.files, func(f simpleperfFile) bool { return f.needsMapping() })
	for len(records) >= recordHeaderSize {
		kind, size := order.kind(records), int(order.u16(records[6:]))
		if size < recordHeaderSize || size > len(records) || kind == TypeAuxtrace || kind == TypeSample && !old {
			return // the Reader reports any damage when it gets here
		}
		if kind != TypeSample {
			s.add(order, records[:size])
		}
		records = records[size:]
	}
}

func (s *simpleperfExtras) add(order byteOrder, raw []byte) {
	f := &fields{order: order, rest: raw[recordHeaderSize:]}
	switch kind := order.kind(raw); kind {
	case TypeMmap, TypeMmap2:
		s.addMapping(decodeMmap(f, kind, order.u16(raw[4:]), Moment{}))
	case typeSimpleperfSplit:
		s.split = append(s.split, f.rest...)
	case typeSimpleperfSplitEnd:
		f.rest, s.split = s.split, nil
		kind = RecordType(f.u32())
		f.u32() // the size
		s.addSymbols(kind, f)
	default:
		s.addSymbols(kind, f)
	}
	s.damaged = s.damaged || f.short
}

func (s *simpleperfExtras) addMapping(m *Mmap) {
	if !m.Executable || m.Offset == uint64(m.Start) { // the latter is a JIT symfile's
		return
	}
	if lowest, ok := s.mapped[m.Path]; !ok || m.Offset < lowest {
		s.mapped[m.Path] = m.Offset
	}
}

func (s *simpleperfExtras) addSymbols(kind RecordType, f *fields) {
	switch kind {
	case typeSimpleperfKallsyms:
		s.kallsyms = bytes.Clone(f.bytes(uint64(f.u32())))
	case typeSimpleperfDSO:
		file := simpleperfFile{kind: f.u64(), codeOffset: unknownOffset}
		id := f.u64()
		if file.codeAddress, file.Path = f.u64(), f.cString(); !f.short {
			s.byID[id], s.files = len(s.files), append(s.files, file)
		}
	case typeSimpleperfSymbol:
		symbol := EmbeddedSymbol{Start: f.u64(), Size: f.u64()}
		i, ok := s.byID[f.u64()]
		if symbol.Name = f.cString(); ok && !f.short {
			s.files[i].Symbols = append(s.files[i].Symbols, symbol)
		}
	}
}
