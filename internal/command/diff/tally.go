package diff

import "github.com/garboard/garboard/internal/lists"

// tally gathers the clusters on which each thing occurs.
type tally[K comparable] struct{ lists.Groups[K, string] }

// All yields each thing with its clusters, sorted and each once.
func (t *tally[K]) All(yield func(K, []string) bool) {
	for key, clusters := range t.Groups.All {
		if !yield(key, lists.SortedSet(clusters)) {
			return
		}
	}
}
