package listing

import (
	"fmt"
	"testing"

	"github.com/perfrep/perfrep/perfdata"
)

func TestLaterMappingsCoverEarlierOnes(t *testing.T) {
	var s addressSpace
	s.add(&perfdata.Mmap{Start: 0x2000, Size: 0x1000, Path: "gone"}, "r-xp")
	s.add(&perfdata.Mmap{Start: 0x1000, Size: 0x5000, Path: "split", Inode: 7}, "r--p")
	s.add(&perfdata.Mmap{Start: 0x3000, Size: 0x1000, Path: "inner", BuildID: "\xab"}, "r-xp")
	s.add(&perfdata.Mmap{Start: 0x9000, Size: 0x1000, Path: "apart"}, "rw-s")
	const want = "[00001000-00003000 r--p 00000000 7 split 00003000-00004000 r-xp 00000000 ab inner " +
		"00004000-00006000 r--p 00003000 7 split 00009000-0000a000 rw-s 00000000 0 apart]"
	if got := fmt.Sprint(s.visible()); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
