package report

// branchKeys returns the keys of branch records.
func branchKeys() []fieldInfo {
	return nil
}
