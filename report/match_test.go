package report

import (
	"slices"
	"testing"
)

func TestDSOsByShortName(t *testing.T) {
	var hits []hit
	for _, file := range []string{"/l/libfoo.so.1.2.3", "/l/libfoo.so.12", "/l/libbar.so", "/l/libbar.so.2", "/l/libc-2.31.so", "/l/libpython3.11.so.1.0", "/app (deleted)"} {
		hits = append(hits, hit{file: file, symbol: "f", period: 1})
	}
	for item, want := range map[string][]string{
		"libfoo.so":        {"libfoo.so.1.2.3", "libfoo.so.12"},
		"libfoo.so.1":      {"libfoo.so.1.2.3"},
		"/l/libfoo.so.1":   {"libfoo.so.1.2.3"},
		"libf*.so":         {"libfoo.so.1.2.3", "libfoo.so.12"},
		"libbar.so":        {"libbar.so"}, // a file's own name means only that file
		"libc.so":          {"libc-2.31.so"},
		"libpython3.11.so": {"libpython3.11.so.1.0"},
		"app":              {"app (deleted)"},
		"libfoo.so.2":      nil,
		"libfoo":           nil,
		"libpython3.12.so": nil,
	} {
		opts, p := Options{Filter: Filter{DSOs: []string{item}}, Levels: [][]Field{{DSO, Symbol}}}, newProfile(hits, "cycles")
		r, err := Build(p, opts)
		if (err != nil) != (want == nil) {
			t.Errorf("%s: got the error %v", item, err)
		}
		if err != nil {
			continue
		}
		var got []string
		for _, row := range r.Tables[0].Rows {
			got = append(got, row.Text(DSO))
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", item, got, want)
		}
		for _, f := range p.Files {
			if slices.Contains(want, f.Name) && !opts.ProfileOptions().Named(f) {
				t.Errorf("%s: the symbols of %s wouldn't be read", item, f.Name)
			}
		}
	}
}
