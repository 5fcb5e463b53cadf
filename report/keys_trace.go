package report

// traceKeys returns the keys of tracepoints.
func traceKeys() []fieldInfo {
	return nil
}
