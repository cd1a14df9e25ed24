package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/command/diff/predict"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/words"
)

// hazard is a danger on one cluster.
type hazard struct {
	hydrated.Place
	kind, message string
	// hint is, for a deletion, the way that keeps the data. It may be empty.
	hint string
	// object is "Kind/name", if the hazard is about one.
	object string
	at     model.Position
	// summaryOnly marks one that is not a finding.
	summaryOnly bool

	// objects are those at stake, and ending has the addons whose Applications end. Prepare reads both.
	objects []*predict.Object
	ending  map[hydrated.Place]fate

	// These are for a deletion. patterns are the globs that would permit it, and whyOff says why its addon is off.
	patterns  []string
	permitted bool
	whyOff    string
}

func (c *comparison) hazards() []hazard {
	guard := c.deletionHazards()
	return slices.Concat(
		guard.hazards,
		guard.movedObjects(),
		c.strandedObjects(),
		c.refusedChanges(),
		c.lostReplicas(),
		c.missingSpokeRights(),
		c.widenedProjects(),
	)
}

// decision returns the line that turns an addon on or off for a cluster and, if
// it is off, the reason. For what the fleet no longer has, it is the nearest line.
func (c Compiled) decision(place hydrated.Place) (at model.Position, whyOff string) {
	at = c.Fleet.Origin.At()
	i := slices.IndexFunc(c.Clusters, func(each model.Cluster) bool { return each.Name == place.Cluster })
	if i < 0 {
		return at, ""
	}
	cluster := c.Clusters[i]
	if place.Addon == "" {
		return cluster.Origin.At().Or(at), ""
	}

	i = slices.IndexFunc(cluster.Addons, func(each model.Placement) bool { return each.Addon == place.Addon })
	if i < 0 {
		return at, "the fleet no longer has an addon of that name"
	}
	placement := cluster.Addons[i]
	at = cluster.Origin.At().Or(at)
	if placement.At != nil {
		at = placement.At().Or(at)
	}
	if placement.On {
		return at, ""
	}
	return at, placement.Reason
}

func dangers(hazards []hazard) []Danger {
	type key struct {
		kind, message string
		permitted     bool
	}
	var found tally[key]
	for _, h := range hazards {
		found.Add(key{h.kind, h.message, h.permitted}, h.Cluster)
	}

	list := []Danger{}
	for k, clusters := range found.All {
		list = append(list, Danger{Kind: k.kind, Message: k.message, Permitted: k.permitted, Clusters: clusters})
	}
	slices.SortStableFunc(list, func(a, b Danger) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Message, b.Message))
	})
	return list
}

// diagnostics reports a hazard that recurs on many clusters once.
// permit is a format that says how to permit some patterns.
func diagnostics(hazards []hazard, permit string) []model.Diagnostic {
	type key struct{ kind, message string }
	var alike lists.Groups[key, hazard]
	for _, h := range hazards {
		if !h.summaryOnly && !h.permitted {
			alike.Add(key{h.kind, h.message}, h)
		}
	}

	var list []model.Diagnostic
	for _, group := range alike.All {
		var clusters []string
		for _, h := range group {
			clusters = append(clusters, h.Cluster)
		}
		first := group[0]
		diagnostic := model.Diagnostic{
			Rule:     first.kind,
			Severity: model.Warning,
			Message:  first.message,
			Hint:     first.hint,
			Position: first.at,
			Clusters: lists.SortedSet(clusters),
			Addon:    first.Addon,
			Object:   first.object,
		}
		if first.kind == Deletion {
			diagnostic.Severity = model.Error
			diagnostic.Hint = deletionHint(group, permit)
			diagnostic.Notes = whyOffNotes(group)
		}
		list = append(list, diagnostic)
	}
	return list
}

// deletionHint gives the way that keeps the data, if there is one, before the way that deletes it.
func deletionHint(hazards []hazard, permit string) string {
	var patterns []string
	for _, h := range hazards {
		for _, pattern := range h.patterns {
			patterns = append(patterns, strconv.Quote(pattern))
		}
	}
	permit = fmt.Sprintf(permit, strings.Join(lists.SortedSet(patterns), ", "))
	if keep := hazards[0].hint; keep != "" {
		return keep + "; if the deletion is intended, " + permit
	}
	return "if that is intended, " + permit
}

// whyOffNotes says why an addon is off, once for each reason.
func whyOffNotes(hazards []hazard) []model.Note {
	type key struct {
		reason string
		at     model.Position
	}
	var found tally[key]
	for _, h := range hazards {
		if h.whyOff != "" {
			found.Add(key{h.whyOff, h.at}, h.Cluster)
		}
	}

	var notes []model.Note
	for k, clusters := range found.All {
		note := model.Note{Message: fmt.Sprintf("it is off on %s: %s", words.List(clusters), k.reason)}
		if k.at != hazards[0].at {
			note.Position = k.at
		}
		notes = append(notes, note)
	}
	return notes
}
