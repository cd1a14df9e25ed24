package diff

import "slices"

// groups gathers values under keys, and keeps the keys in the order of first sight.
type groups[K comparable, V any] struct {
	keys   []K
	values map[K][]V
}

func (g *groups[K, V]) add(key K, values ...V) {
	if g.values == nil {
		g.values = map[K][]V{}
	}
	if _, seen := g.values[key]; !seen {
		g.keys = append(g.keys, key)
	}
	g.values[key] = append(g.values[key], values...)
}

func (g *groups[K, V]) all(yield func(K, []V) bool) {
	for _, key := range g.keys {
		if !yield(key, g.values[key]) {
			return
		}
	}
}

// tally gathers the clusters on which each thing occurs.
type tally[K comparable] struct{ groups[K, string] }

// all gives each thing with its clusters, sorted and each once.
func (t *tally[K]) all(yield func(K, []string) bool) {
	for key, clusters := range t.groups.all {
		if !yield(key, sortedSet(clusters)) {
			return
		}
	}
}

// sortedSet never returns nil, so that JSON has a list.
func sortedSet(names []string) []string {
	names = append([]string{}, names...)
	slices.Sort(names)
	return slices.Compact(names)
}
