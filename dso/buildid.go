package dso

import (
	"strings"

	"github.com/perfrep/perfrep/perfdata"
)

// recordedIDSize is the room that a recording has for a build ID.
const recordedIDSize = 20

// A buildID is an ID that a file must have. The zero value is unknown.
type buildID struct {
	raw    perfdata.BuildID
	padded bool // zeros at the end may be filling
}

func (id buildID) known() bool { return strings.Trim(string(id.raw), "\x00") != "" }

// matches reports whether a file whose note holds actual has this ID.
func (id buildID) matches(actual perfdata.BuildID) bool {
	if len(id.raw) == recordedIDSize && len(actual) > recordedIDSize {
		actual = actual[:recordedIDSize]
	}
	rest, ok := strings.CutPrefix(string(id.raw), string(actual))
	return ok && actual != "" && (rest == "" || id.padded && strings.Trim(rest, "\x00") == "")
}

// forms returns the IDs under which the file may be filed.
func (id buildID) forms() []perfdata.BuildID {
	if !id.known() {
		return nil
	}
	const md5Size, xxhashSize = 16, 8
	forms := []perfdata.BuildID{id.raw}
	for _, size := range []int{md5Size, xxhashSize} {
		if size < len(id.raw) && id.matches(id.raw[:size]) {
			forms = append(forms, id.raw[:size])
		}
	}
	if len(id.raw) > recordedIDSize {
		forms = append(forms, id.raw[:recordedIDSize])
	}
	return forms
}

// hexForms returns the forms in hexadecimal.
func (id buildID) hexForms() []string {
	var names []string
	for _, form := range id.forms() {
		names = append(names, form.String())
	}
	return names
}
