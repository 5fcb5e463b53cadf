// Package errset collects warnings from several goroutines.
package errset

import (
	"maps"
	"slices"
	"sync"
)

// A Set holds one error for each distinct message. The zero value is empty.
type Set struct {
	mu     sync.Mutex
	byText map[string]error
}

// Add adds those of errs that are not nil.
func (s *Set) Add(errs ...error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, err := range errs {
		if err == nil {
			continue
		}
		if s.byText == nil {
			s.byText = map[string]error{}
		}
		s.byText[err.Error()] = err
	}
}

// Sorted returns the errors in the order of their messages.
func (s *Set) Sorted() (all []error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, text := range slices.Sorted(maps.Keys(s.byText)) {
		all = append(all, s.byText[text])
	}
	return all
}
