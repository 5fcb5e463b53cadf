// Package once memoizes work that reads mapped files.
package once

import (
	"sync"

	"github.com/perfrep/perfrep/internal/sys/mmap"
)

// A Map computes each key's value once. Callers with the same key wait for the
// first; those with different keys run in parallel. The zero value is empty.
type Map[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]func() (V, error)
}

// Get returns the result of the first compute for key, which runs under [mmap.Guard].
func (m *Map[K, V]) Get(key K, compute func() (V, error)) (V, error) {
	m.mu.Lock()
	value, ok := m.values[key]
	if !ok {
		if m.values == nil {
			m.values = make(map[K]func() (V, error))
		}
		value = sync.OnceValues(func() (V, error) { return mmap.Guarded(compute) })
		m.values[key] = value
	}
	m.mu.Unlock()
	return value()
}
