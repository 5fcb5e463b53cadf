package profile

// A denseMap is a slice that grows as its indexes are set. It is for IDs, which count from 0.
type denseMap[K ~uint32 | ~int, V any] []V

// at returns the zero value for a key that was never set.
func (m denseMap[K, V]) at(key K) (value V) {
	if int(key) < len(m) {
		return m[key]
	}
	return value
}

func (m *denseMap[K, V]) set(key K, value V) {
	*m = append(*m, make([]V, max(int(key)+1-len(*m), 0))...)
	(*m)[key] = value
}
