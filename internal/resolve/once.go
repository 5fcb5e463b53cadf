package resolve

import "sync"

// A onceMap computes each key's value once. Callers with the same key wait for
// the first; those with different keys run in parallel. A file that changes
// under a computation makes it fail.
type onceMap[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]func() (V, error)
}

func (m *onceMap[K, V]) get(key K, compute func() (V, error)) (V, error) {
	m.mu.Lock()
	value, ok := m.values[key]
	if !ok {
		if m.values == nil {
			m.values = make(map[K]func() (V, error))
		}
		value = sync.OnceValues(func() (V, error) { return guarded(compute) })
		m.values[key] = value
	}
	m.mu.Unlock()
	return value()
}
