// Package memo computes each result once, however many goroutines ask for it.
package memo

import "sync"

// Map remembers results, errors included, by key. The zero value is ready to use.
type Map[K comparable, V any] struct {
	results sync.Map
}

// Do returns the result for key. The first caller's compute makes it, and
// concurrent callers wait for that one.
func (m *Map[K, V]) Do(key K, compute func() (V, error)) (V, error) {
	result, ok := m.results.Load(key)
	if !ok {
		result, _ = m.results.LoadOrStore(key, sync.OnceValues(compute))
	}
	return result.(func() (V, error))()
}

// Get is Do for a computation that cannot fail.
func (m *Map[K, V]) Get(key K, compute func() V) V {
	value, _ := m.Do(key, func() (V, error) { return compute(), nil })
	return value
}
