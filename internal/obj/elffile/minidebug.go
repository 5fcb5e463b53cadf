package elffile

import (
	"fmt"

	"github.com/perfrep/perfrep/internal/obj/xz"
)

// maxMiniDebugInfo is the size of the largest MiniDebugInfo that is inflated.
const maxMiniDebugInfo = 256 << 20

// MiniDebugInfo inflates and parses the ELF file in .gnu_debugdata, whose
// .symtab has the functions that .dynsym lacks. It returns nil without one.
func (f *File) MiniDebugInfo() (*File, error) {
	data := f.Section(".gnu_debugdata").Data()
	if data == nil {
		return nil, nil
	}
	var mini *File
	image, err := xz.Inflate(data, int(min(f.inflatedLimit(), maxMiniDebugInfo)))
	if err == nil {
		mini, err = Parse(image)
	}
	if err != nil {
		return nil, fmt.Errorf(".gnu_debugdata: %w", err)
	}
	return mini, nil
}
