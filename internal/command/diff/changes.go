package diff

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/command/diff/predict"
	"github.com/garboard/garboard/internal/fields"
	"github.com/garboard/garboard/internal/lists"
)

// anyCluster stands for the cluster's name in the name of a generated Application.
const anyCluster = "<cluster>"

// changes shows each object once, and each change to a field of it once.
func (c *comparison) changes() []Change {
	type key struct {
		addon  string
		object Identity
		action fields.Action
	}
	var alike lists.Groups[key, *pair]
	for _, p := range slices.Concat(c.pairs, c.reached) {
		object := p.File().Identity
		object.Name = generalName(p.File())
		alike.Add(key{p.place().Addon, object, p.action()}, p)
	}

	changes := []Change{}
	for k, pairs := range alike.All {
		var clusters []string
		for _, p := range pairs {
			clusters = append(clusters, p.place().Cluster)
		}
		change := Change{
			Addon:    k.addon,
			Identity: k.object,
			Action:   k.action,
			Clusters: lists.SortedSet(clusters),
			Effects:  effects(pairs),
			Edits:    edits(pairs),
		}
		if len(change.Clusters) == 1 {
			change.Name = pairs[0].File().Name
		}
		changes = append(changes, change)
	}
	slices.SortStableFunc(changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(a.Addon, b.Addon), a.Compare(b.Identity), cmp.Compare(a.Action, b.Action))
	})
	return changes
}

// generalName returns the name that a generated Application has on any cluster, and any other object's own.
func generalName(file *hydrated.File) string {
	if file.Level == hydrated.InAddon || file.Deploys != nil || !file.IsApplication() {
		return file.Name
	}
	cluster, addon := file.Place.Cluster, file.Place.Addon
	switch {
	case file.Name == cluster+"-"+addon:
		return anyCluster + "-" + addon
	case addon == "" && strings.HasSuffix(file.Name, "."+cluster):
		return strings.TrimSuffix(file.Name, cluster) + anyCluster
	}
	return file.Name
}

// effects sorts the clusters of one change by what it does there.
func effects(pairs []*pair) []Effect {
	type key struct {
		effect predict.Effect
		reason predict.Reason
		waits  predict.Wait
		race   bool
	}
	var found tally[key]
	for _, p := range pairs {
		if outcome := p.object.Outcome; outcome.Effect != "" {
			found.Add(key{outcome.Effect, outcome.Reason, outcome.Waits, outcome.Race}, p.place().Cluster)
		}
	}

	list := []Effect{}
	for k, clusters := range found.All {
		list = append(list, Effect{
			Clusters: clusters,
			Effect:   k.effect,
			Reason:   k.reason,
			Waits:    k.waits,
			Race:     k.race,
		})
	}
	return list
}

// edits sorts the fields by the clusters on which they change alike, the widest first.
func edits(pairs []*pair) []Edit {
	var variants tally[hydrated.Versions]
	fieldsOf := map[hydrated.Versions][]fields.Field{}
	for _, p := range pairs {
		variants.Add(p.Documents(), p.place().Cluster)
		fieldsOf[p.Documents()] = p.fields
	}
	if len(variants.Keys()) == 1 && len(pairs[0].fields) > 0 {
		return []Edit{{Clusters: lists.SortedSet(variants.Of(variants.Keys()[0])), Fields: pairs[0].fields}}
	}

	// A field's JSON tells it apart from the others.
	var occurrences tally[string]
	byJSON := map[string]fields.Field{}
	for variant, clusters := range variants.All {
		for _, field := range fieldsOf[variant] {
			text, _ := json.Marshal(field)
			occurrences.Add(string(text), clusters...)
			byJSON[string(text)] = field
		}
	}

	const separator = "\x00"
	var byClusters lists.Groups[string, fields.Field]
	for text, clusters := range occurrences.All {
		byClusters.Add(strings.Join(clusters, separator), byJSON[text])
	}
	var found []Edit
	for clusters, alike := range byClusters.All {
		found = append(found, Edit{Clusters: strings.Split(clusters, separator), Fields: alike})
	}
	slices.SortStableFunc(found, func(a, b Edit) int { return len(b.Clusters) - len(a.Clusters) })
	return found
}
