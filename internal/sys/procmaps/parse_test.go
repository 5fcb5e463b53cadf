package procmaps

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

const sample = `00400000-00452000 r-xp 00001000 103:0a 173521      /opt/my  app/a\012b  (deleted)
00e03000-00e24000 rw-p 00000000 00:00 0 
00e20000-00e30000 -w-s 00000000 00:01 7          [anon_shmem:a b]
ffffffffff600000-ffffffffff601000 --xp 00000000 00:00 0                  [vsyscall]
`

func TestParse(t *testing.T) {
	want := []Mapping{
		{Start: 0x400000, End: 0x452000, Offset: 0x1000, Read: true, Exec: true, Device: 0x103<<32 | 10, Inode: 173521, Path: `/opt/my  app/a\012b  (deleted)`},
		{Start: 0xe03000, End: 0xe20000, Read: true, Write: true}, // the next line is newer
		{Start: 0xe20000, End: 0xe30000, Write: true, Shared: true, Device: 1, Inode: 7, Path: "[anon_shmem:a b]"},
		{Start: 0xffffffffff600000, End: 0xffffffffff601000, Exec: true, Path: "[vsyscall]"},
	}
	got, err := Parse([]byte(sample))
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Fatalf("error %v; (-want +got):\n%s", err, diff)
	}
	if name, deleted := got[0].Name(); name != "/opt/my  app/a\nb " || !deleted {
		t.Errorf("got %q, %v", name, deleted)
	}
}

func TestParseRefuses(t *testing.T) {
	for _, line := range []string{"\n", "1-2 r-xp 0 0:0", "2-1 r-xp 0 0:0 0", "1-2 rx 0 0:0 0", "1-2 r-xp 0 0 0", "1-10000000000000000 r-xp 0 0:0 0"} {
		if got, err := Parse([]byte(line)); err == nil {
			t.Errorf("%q gave %+v", line, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample))
	f.Fuzz(func(t *testing.T, text []byte) {
		mappings, _ := Parse(text)
		for i, m := range mappings {
			if Find(mappings, m.Start) != &mappings[i] || Find(mappings, m.End-1) != &mappings[i] {
				t.Fatalf("mapping %d can't be found in %+v", i, mappings)
			}
		}
	})
}
