package report

import (
	"strconv"

	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// These make keys of what lies at an address that a sample carries, such as a branch's target.

// An addressLabel is a label whose Value is an address.
type addressLabel func() profile.Label

// addressOf returns the label for an address.
func addressOf(address func(*perfdata.Sample) perfdata.Address) addressLabel {
	return func() profile.Label {
		return profile.Label{Value: func(s *perfdata.Sample) uint64 { return uint64(address(s)) }}
	}
}

func (at addressLabel) named(name func(*Options, *profile.Frame) profile.LabelValue) func(*Options) profile.Label {
	return func(o *Options) profile.Label {
		label := at()
		label.Code = func(f *profile.Frame) profile.LabelValue { return name(o, f) }
		return label
	}
}

func fileKeyAt(at addressLabel, name, title string) fieldInfo {
	return fieldInfo{name: name, title: title, label: at.named(func(o *Options, f *profile.Frame) profile.LabelValue {
		short, path := fileNames(f.File)
		if o.Verbose {
			short = path
		}
		return profile.LabelValue{Text: o.stableName(DSO, short)}
	})}
}

// symbolKeyAt keeps the letter of the CPU's mode in the value's Number, which only the text shows.
func symbolKeyAt(at addressLabel, name, title string, withOffset bool) fieldInfo {
	return fieldInfo{
		name: name, title: title, usesSymbols: true,
		label: at.named(func(o *Options, f *profile.Frame) profile.LabelValue { return o.symbolValue(f, withOffset) }),
		cell:  markedCell(name),
	}
}

// markedCell shows a label's Number as the letter in brackets before its Text.
func markedCell(label string) func([]byte, *Row, *textTable) []byte {
	return func(b []byte, r *Row, _ *textTable) []byte {
		value := r.names.label(r.namedOrigin(), label)
		return append(append(b, '[', byte(value.Number), ']', ' '), printable.String(value.Text)...)
	}
}

func (o *Options) symbolValue(f *profile.Frame, withOffset bool) profile.LabelValue {
	location := o.locate(f)
	text := []byte(o.stableName(Symbol, location.Name))
	switch {
	case location.Name == "" && withOffset:
		text = appendAddress(nil, uint64(f.Address), 16)
	case location.Name == "":
		text = appendAddress(nil, uint64(f.Offset), 16)
	case withOffset:
		text = appendOffset(text, f)
	}
	return profile.LabelValue{Number: uint64(location.Level), Text: string(text)}
}

// lineKeyAt has the values of [SourceLine].
func lineKeyAt(at addressLabel, name, title string) fieldInfo {
	return fieldInfo{
		name: name, title: title, usesSymbols: true,
		needs: func(o *profile.Options) { o.ByLine = true },
		label: at.named(func(o *Options, f *profile.Frame) profile.LabelValue {
			switch {
			case f.Source != "":
				return profile.LabelValue{Text: o.sourceLine(f)}
			case f.File == nil:
				return profile.LabelValue{Text: "??:0"}
			case f.Symbol == "":
				return profile.LabelValue{Text: f.File.Name + "[" + strconv.FormatUint(uint64(f.Address), 16) + "]"}
			}
			return profile.LabelValue{Text: o.locate(f).Name + offsetInFunction(f)}
		}),
	}
}

// stableName returns a name as a stable report has it, if this is one.
func (o *Options) stableName(key Field, name string) string {
	if normalize := o.normalizer(key); normalize != nil && name != "" {
		return normalize(name)
	}
	return name
}
