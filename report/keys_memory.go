package report

// memoryKeys returns the keys of memory accesses.
func memoryKeys() []fieldInfo {
	return nil
}
