package lists

// Groups gathers values under keys, and keeps the keys in the order of first sight. The zero value is empty.
type Groups[K comparable, V any] struct {
	keys   []K
	values map[K][]V
}

// Add appends values to the group of a key.
func (g *Groups[K, V]) Add(key K, values ...V) {
	if g.values == nil {
		g.values = map[K][]V{}
	}
	if _, seen := g.values[key]; !seen {
		g.keys = append(g.keys, key)
	}
	g.values[key] = append(g.values[key], values...)
}

// Keys returns the keys in the order of first sight.
func (g *Groups[K, V]) Keys() []K { return g.keys }

// Of returns the group of a key.
func (g *Groups[K, V]) Of(key K) []V { return g.values[key] }

// All yields each key with its group.
func (g *Groups[K, V]) All(yield func(K, []V) bool) {
	for _, key := range g.keys {
		if !yield(key, g.values[key]) {
			return
		}
	}
}

// GroupBy returns the items that share a key, in the order in which the keys first occur.
func GroupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var byKey Groups[K, T]
	for _, item := range items {
		byKey.Add(key(item), item)
	}
	var groups [][]T
	for _, group := range byKey.All {
		groups = append(groups, group)
	}
	return groups
}
