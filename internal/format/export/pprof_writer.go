package export

import (
	"bufio"
	"bytes"
	"io"
	"maps"
	"slices"

	pprof "github.com/google/pprof/profile"
	"google.golang.org/protobuf/encoding/protowire"
)

// The numbers of fields in profile.proto.
const (
	profileSample, profileStringTable          protowire.Number = 2, 6
	sampleLocationID, sampleValue, sampleLabel protowire.Number = 1, 2, 3
	labelKey, labelString                      protowire.Number = 1, 2
)

// A pprofWriter writes a profile's samples one at a time, where the library would hold
// them all, at over a kilobyte each. They follow the rest, since repeated fields may come anywhere.
type pprofWriter struct {
	out         *bufio.Writer // it keeps the first error for flush
	stringCount uint64
	strings     map[string]uint64 // those of labels, with their indexes in the string table

	numbers, sample, field []byte
}

// newPprofWriter writes p, which has no samples.
func newPprofWriter(w io.Writer, p *pprof.Profile) (*pprofWriter, error) {
	var head bytes.Buffer
	if err := p.WriteUncompressed(&head); err != nil {
		return nil, err
	}
	pw := &pprofWriter{out: bufio.NewWriterSize(w, 1<<16), strings: map[string]uint64{"": 0}}
	for rest := head.Bytes(); len(rest) > 0; {
		number, _, size := protowire.ConsumeField(rest)
		if size < 0 {
			return nil, protowire.ParseError(size)
		}
		if rest = rest[size:]; number == profileStringTable {
			pw.stringCount++
		}
	}
	_, err := head.WriteTo(pw.out)
	return pw, err
}

func appendField(b []byte, number protowire.Number, content []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(b, number, protowire.BytesType), content)
}

func (pw *pprofWriter) write(number protowire.Number, content []byte) {
	pw.field = appendField(pw.field[:0], number, content)
	_, _ = pw.out.Write(pw.field)
}

// appendString appends a field that refers to a text, which it adds to the string table.
func (pw *pprofWriter) appendString(b []byte, number protowire.Number, text string) []byte {
	if _, known := pw.strings[text]; !known {
		pw.strings[text] = pw.stringCount
		pw.stringCount++
		pw.write(profileStringTable, []byte(text))
	}
	return protowire.AppendVarint(protowire.AppendTag(b, number, protowire.VarintType), pw.strings[text])
}

// appendLabels encodes labels for addSample.
func (pw *pprofWriter) appendLabels(b []byte, labels map[string]string) []byte {
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		b = appendField(b, sampleLabel, pw.appendString(pw.appendString(nil, labelKey, key), labelString, labels[key]))
	}
	return b
}

func (pw *pprofWriter) addSample(stack []*pprof.Location, values []int64, labels []byte) {
	pw.numbers = pw.numbers[:0]
	for _, location := range stack {
		pw.numbers = protowire.AppendVarint(pw.numbers, location.ID)
	}
	pw.sample, pw.numbers = appendField(pw.sample[:0], sampleLocationID, pw.numbers), pw.numbers[:0]
	for _, value := range values {
		pw.numbers = protowire.AppendVarint(pw.numbers, uint64(value))
	}
	pw.sample = append(appendField(pw.sample, sampleValue, pw.numbers), labels...)
	pw.write(profileSample, pw.sample)
}

func (pw *pprofWriter) flush() error { return pw.out.Flush() }
