package perfdata

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/klauspost/compress/zstd"
)

// A Writer writes a recording that perf and [Reader] both read.
type Writer struct {
	out     io.Writer
	header  *Header
	decoder *decoder // for its layouts and IDs
	pending encoder  // records not yet written
	written uint64
	err     error

	// In file mode:
	attrs, data section
	tracingData []byte

	zstd       *zstd.Encoder
	compressed bytes.Buffer
}

// NewWriter starts a recording. The header's Pipe, BigEndian and ZstdLevel
// choose the form; all but a pipe need out to be an [io.WriteSeeker] at its
// start. A file's header is written by Close, so until then the caller may
// change all but the events and the form.
func NewWriter(out io.Writer, header *Header) (*Writer, error) {
	if len(header.Events) == 0 {
		return nil, errors.New("a recording needs an event")
	}
	if _, seekable := out.(io.WriteSeeker); !seekable && !header.Pipe {
		return nil, errors.New("a recording in file mode needs an output that can seek")
	}
	for _, group := range header.Groups {
		if group.Leader < 0 || group.Size < 1 || group.Size > len(header.Events)-group.Leader {
			return nil, fmt.Errorf("group %q isn't within the %d events", group.Name, len(header.Events))
		}
	}
	w := &Writer{out: out, header: header, decoder: newDecoder(header), pending: encoder{order: byteOrder{header.BigEndian}}}
	if header.ZstdLevel != 0 {
		level := zstd.WithEncoderLevel(zstd.EncoderLevelFromZstd(header.ZstdLevel))
		w.zstd, w.err = zstd.NewWriter(&w.compressed, level, zstd.WithEncoderConcurrency(1))
	}
	if header.Pipe {
		w.startPipe()
	} else {
		w.startFile()
	}
	if w.err != nil {
		return nil, w.err
	}
	return w, nil
}

// Write adds a record. It keeps no reference to it.
func (w *Writer) Write(record Record) error {
	event := 0
	switch r := record.(type) {
	case *Sample:
		event = r.Event
	case *Lost:
		event = r.Event
	case *Switch:
		event = r.Event
	case *Throttle:
		event = r.Event
	case *Round:
		// perf expects rounds outside of the compressed stream.
		w.flush()
		e := w.newEncoder()
		w.fail(e.side(r, nil))
		w.emit(e.data)
		return w.err
	}
	layouts := w.decoder.layouts
	if event < 0 || event >= len(layouts) {
		return fmt.Errorf("a record of event %d, but there are only %d", event, len(layouts))
	}
	var err error
	if s, ok := record.(*Sample); ok {
		err = w.pending.record(TypeSample, uint16(s.Mode), func() { w.pending.sample(s, w.decoder) })
	} else {
		err = w.pending.side(record, &layouts[event].Event)
	}
	if len(w.pending.data) >= flushSize {
		w.flush()
	}
	return errors.Join(err, w.err)
}

// WriteTracingData adds ftrace's description of the tracepoints, in version 6
// of trace-cmd.dat(5). perf reads no recording of a tracepoint without it. It
// must be written before the first sample.
func (w *Writer) WriteTracingData(data []byte) error {
	if !w.header.Pipe {
		w.tracingData = slices.Clone(data)
		return w.err
	}
	w.flush()
	e, size := w.newEncoder(), roundUp(len(data), 8)
	w.fail(e.record(typeTracingData, 0, func() { e.u32(uint32(size), 0) }))
	e.padded(data, size)
	w.emit(e.data)
	return w.err
}

// Close completes the recording. It doesn't close the underlying writer.
func (w *Writer) Close() error {
	w.flush()
	if !w.header.Pipe {
		w.finishFile()
	}
	return w.err
}

// flushSize bounds the records that are written or compressed in one go. perf
// inflates them into a buffer whose size the header states as inflatedSize.
const (
	flushSize    = 256 << 10
	inflatedSize = 2 * flushSize
)

func (w *Writer) flush() {
	records := w.pending.data
	w.pending.data = records[:0]
	if w.zstd == nil || len(records) == 0 {
		w.emit(records)
		return
	}
	_, err := w.zstd.Write(records)
	w.fail(errors.Join(err, w.zstd.Flush()))
	e := w.newEncoder()
	for payload := range slices.Chunk(w.compressed.Bytes(), maxRecordSize-recordHeaderSize) {
		w.fail(e.record(typeCompressed, 0, func() { e.padded(payload, len(payload)) }))
	}
	w.compressed.Reset()
	w.emit(e.data)
}

func (w *Writer) newEncoder() *encoder { return &encoder{order: w.pending.order} }

func (w *Writer) emit(data []byte) {
	if w.err == nil && len(data) > 0 {
		_, w.err = w.out.Write(data)
		w.written += uint64(len(data))
	}
}

func (w *Writer) fail(err error) {
	if w.err == nil {
		w.err = err
	}
}

// preamble begins a header of the given size.
func (w *Writer) preamble(size uint64) *encoder {
	e := w.newEncoder()
	e.u64(byteOrder{}.u64([]byte(magicLittle)), size)
	return e
}

func (w *Writer) startPipe() {
	e := w.preamble(pipeHeaderSize)
	for _, event := range w.header.Events {
		w.fail(e.record(typeAttr, 0, func() {
			e.attr(event)
			e.u64(event.IDs...)
		}))
	}
	features, err := encodeFeatures(w.header)
	w.fail(err)
	for _, bit := range slices.Sorted(maps.Keys(features)) {
		body := features[bit]
		if bit == featureBuildID { // already in the form of records
			e.padded(body, len(body))
			continue
		}
		w.fail(e.record(typeFeature, 0, func() {
			e.u64(uint64(bit))
			e.padded(body, roundUp(len(body), 8))
		}))
	}
	w.emit(e.data)
}

// startFile writes a header whose data size is 0, the mark of an unfinished file.
func (w *Writer) startFile() {
	ids, attrs := w.newEncoder(), w.newEncoder()
	for _, event := range w.header.Events {
		attrs.attr(event)
		attrs.u64(fileHeaderSize+uint64(len(ids.data)), 8*uint64(len(event.IDs)))
		ids.u64(event.IDs...)
	}
	w.attrs = section{fileHeaderSize + uint64(len(ids.data)), uint64(len(attrs.data))}
	w.data.offset = w.attrs.offset + w.attrs.size
	w.emit(slices.Concat(w.fileHeader(0), ids.data, attrs.data))
}

func (w *Writer) fileHeader(features uint64) []byte {
	e := w.preamble(fileHeaderSize)
	e.u64(attrSize+16, w.attrs.offset, w.attrs.size, w.data.offset, w.data.size, 0, 0, features, 0, 0, 0)
	return e.data
}

func (w *Writer) finishFile() {
	if w.written == w.data.offset { // an empty data section would look unfinished
		w.fail(w.Write(&Round{}))
	}
	w.data.size = w.written - w.data.offset
	features, err := encodeFeatures(w.header)
	w.fail(err)
	if w.tracingData != nil {
		features[featureTracingData] = w.tracingData
	}
	index, bodies, bitmap := w.newEncoder(), []byte(nil), uint64(0)
	for _, bit := range slices.Sorted(maps.Keys(features)) {
		index.u64(w.written+uint64(16*len(features)+len(bodies)), uint64(len(features[bit])))
		bodies, bitmap = append(bodies, features[bit]...), bitmap|1<<bit
	}
	w.emit(append(index.data, bodies...))
	if seeker, ok := w.out.(io.Seeker); ok && w.err == nil {
		_, w.err = seeker.Seek(0, io.SeekStart)
	}
	w.emit(w.fileHeader(bitmap))
}
