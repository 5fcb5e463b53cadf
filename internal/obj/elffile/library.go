package elffile

import "strings"

// IsLibraryName reports whether a file is named as shared libraries are. The name
// may end in the kernel's mark for a deleted file.
func IsLibraryName(name string) bool {
	name = strings.TrimSuffix(name, " (deleted)")
	return strings.HasSuffix(name, ".so") || strings.Contains(name, ".so.")
}
