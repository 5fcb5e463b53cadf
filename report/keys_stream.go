package report

import (
	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// AccessKeys gives the samples of a [profile.Stream], which has no labels, their
// values of the keys for memory accesses and tracepoints.
type AccessKeys struct {
	stream *profile.Stream
	keys   []accessKey
}

type accessKey struct {
	*fieldInfo
	source profile.Label
	texts  map[accessValue]string
}

type accessValue struct {
	frame profile.FrameID // under [profile.Label.Code], where value is an offset
	value uint64
}

// NewAccessKeys takes those keys from the columns of opts. It fails if the recording can't give one.
func NewAccessKeys(stream *profile.Stream, opts Options) (*AccessKeys, error) {
	a := &AccessKeys{stream: stream}
	first, _ := FieldNamed(memoryKeys()[0].name) // only those of tracepoints follow them
	for _, f := range only(opts.columns(), func(f Field) bool { return f >= first && f.isLabel() }) {
		key := accessKey{&fieldInfos[f], fieldInfos[f].label(&opts), map[accessValue]string{}}
		if key.source.Start != nil {
			if err := key.source.Start(stream.Header()); err != nil {
				return nil, err
			}
		}
		a.keys = append(a.keys, key)
	}
	return a, nil
}

// AppendValues appends the values of the stream's current sample, not escaped.
func (a *AccessKeys) AppendValues(values []string, s *perfdata.Sample) []string {
	for i := range a.keys {
		key := &a.keys[i]
		v := accessValue{value: key.source.Value(s)}
		if key.source.Code != nil {
			at := a.stream.Locate(perfdata.Address(v.value))
			v = accessValue{at.Frame, uint64(at.Offset)}
		}
		text, known := key.texts[v]
		if !known {
			text = a.textOf(key, v)
			key.texts[v] = text
		}
		values = append(values, text)
	}
	return values
}

// textOf makes a row that has just this value, since a key spells only rows.
func (a *AccessKeys) textOf(key *accessKey, v accessValue) string {
	value := profile.LabelValue{Number: v.value}
	if key.source.Code != nil {
		frame := *a.stream.Frame(v.frame)
		frame.Address = dso.Offset(v.value)
		value = key.source.Code(&frame)
	} else if key.source.Text != nil {
		value = profile.LabelValue{Text: key.source.Text(v.value, nil)}
	}
	labelled := &profile.Profile{Labels: []string{key.name}, LabelSets: [][]profile.LabelValue{{value}}}
	return key.text(&Row{names: &nameTable{profile: labelled, origins: make([]namedOrigin, 1)}})
}
