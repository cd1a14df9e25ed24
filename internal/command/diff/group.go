package diff

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/garboard/garboard/internal/fields"
)

// tally gathers the clusters on which each thing occurs, in the order of first sight.
type tally[K comparable] struct {
	keys     []K
	clusters map[K][]string
}

func (t *tally[K]) add(key K, clusters ...string) {
	if t.clusters == nil {
		t.clusters = map[K][]string{}
	}
	if _, seen := t.clusters[key]; !seen {
		t.keys = append(t.keys, key)
	}
	t.clusters[key] = append(t.clusters[key], clusters...)
}

func (t *tally[K]) all(yield func(K, []string) bool) {
	for _, key := range t.keys {
		if !yield(key, sortedSet(t.clusters[key])) {
			return
		}
	}
}

func sortedSet(names []string) []string {
	names = append([]string{}, names...)
	slices.Sort(names)
	return slices.Compact(names)
}

// anyCluster stands for the cluster's name in the name of a generated Application.
const anyCluster = "<cluster>"

// changes shows each object once, and each change to a field of it once.
func (c *comparison) changes() []Change {
	type key struct {
		addon string
		Identity
		action fields.Action
	}
	var keys []key
	groups := map[key][]*pair{}
	for _, p := range c.pairs {
		k := key{p.addon, p.object().Identity, p.action()}
		k.Name = generalName(p)
		if groups[k] == nil {
			keys = append(keys, k)
		}
		groups[k] = append(groups[k], p)
	}
	changes := make([]Change, 0, len(keys))
	for _, k := range keys {
		pairs := groups[k]
		change := Change{Addon: k.addon, Identity: k.Identity, Action: k.action, Edits: edits(pairs)}
		for _, p := range pairs {
			change.Clusters = append(change.Clusters, p.cluster)
		}
		if change.Clusters = sortedSet(change.Clusters); len(change.Clusters) == 1 {
			change.Name = pairs[0].object().Name
		}
		changes = append(changes, change)
	}
	slices.SortStableFunc(changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(a.Addon, b.Addon), a.compare(b.Identity), cmp.Compare(a.Action, b.Action))
	})
	return changes
}

func generalName(p *pair) string {
	name := p.object().Name
	switch {
	case p.level == inAddon || !p.object().isApplication():
	case name == p.cluster+"-"+p.addon:
		return anyCluster + "-" + p.addon
	case p.addon == "" && strings.HasSuffix(name, "."+p.cluster):
		return strings.TrimSuffix(name, p.cluster) + anyCluster
	}
	return name
}

// edits sorts the fields by the clusters on which they change alike, the widest first.
func edits(pairs []*pair) []Edit {
	var variants tally[[2]*document]
	fieldsOf := map[[2]*document][]fields.Field{}
	for _, p := range pairs {
		variant := [2]*document{p.before, p.after}
		variants.add(variant, p.cluster)
		fieldsOf[variant] = p.fields
	}
	if len(variants.keys) == 1 && len(pairs[0].fields) > 0 {
		return []Edit{{sortedSet(variants.clusters[variants.keys[0]]), pairs[0].fields}}
	}
	var occurrences tally[string]
	byText := map[string]fields.Field{}
	for variant, clusters := range variants.all {
		for _, field := range fieldsOf[variant] {
			text, _ := json.Marshal(field)
			occurrences.add(string(text), clusters...)
			byText[string(text)] = field
		}
	}
	var found []Edit
	positions := map[string]int{}
	for text, clusters := range occurrences.all {
		set := strings.Join(clusters, "/")
		if _, seen := positions[set]; !seen {
			positions[set], found = len(found), append(found, Edit{Clusters: clusters})
		}
		edit := &found[positions[set]]
		edit.Fields = append(edit.Fields, byText[text])
	}
	slices.SortStableFunc(found, func(a, b Edit) int { return len(b.Clusters) - len(a.Clusters) })
	return found
}
