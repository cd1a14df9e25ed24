// Package memo computes each result once, however many goroutines ask for it.
package memo

import (
	"sync"
	"sync/atomic"
)

// Clock bounds the Maps that share it: a result that nobody asks for between two
// ticks is forgotten. What many clusters share thus stays, and the rest goes.
// A nil Clock never ticks.
type Clock struct {
	ticks atomic.Int64
}

// Tick begins a new period.
func (c *Clock) Tick() { c.ticks.Add(1) }

func (c *Clock) now() int64 {
	if c == nil {
		return 0
	}
	return c.ticks.Load()
}

// Map remembers results, errors included, by key. The zero value is ready to
// use, and forgets nothing. A Map whose keys can differ for every cluster needs a Clock.
type Map[K comparable, V any] struct {
	// Clock must be set before the first use.
	Clock *Clock

	mutex  sync.Mutex
	period int64
	// current holds the results that were asked for in this period, and previous those of the last.
	current  map[K]func() (V, error)
	previous map[K]func() (V, error)
}

// Do returns the result for key. The first caller's compute makes it, and
// concurrent callers wait for that one.
func (m *Map[K, V]) Do(key K, compute func() (V, error)) (V, error) {
	return m.entry(key, compute)()
}

// Get is Do for a computation that cannot fail.
func (m *Map[K, V]) Get(key K, compute func() V) V {
	value, _ := m.Do(key, func() (V, error) { return compute(), nil })
	return value
}

func (m *Map[K, V]) entry(key K, compute func() (V, error)) func() (V, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if now := m.Clock.now(); now != m.period || m.current == nil {
		m.period = now
		m.previous = m.current
		m.current = map[K]func() (V, error){}
	}
	if result, ok := m.current[key]; ok {
		return result
	}
	result, ok := m.previous[key]
	if !ok {
		result = sync.OnceValues(compute)
	}
	m.current[key] = result
	return result
}
