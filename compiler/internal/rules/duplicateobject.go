package rules

import (
	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/ruleid"
)

var duplicateObject = rule{
	id:       ruleid.DuplicateObject,
	severity: model.Error,
	summary:  "Two addons or Applications own one object, or one has two different copies",
	doc: "Two owners take the object from each other on every sync, and either may prune it. " +
		"Of two copies in one Application, the last wins in silence. " +
		"Keep one; a patch with `$patch: delete` drops a chart's copy, and `skipCrds` its CRDs. " +
		"It warns of two objects that take one node port, fixed address, host port, NGINX route, " +
		"autoscaler's target, volume " +
		"or generated Secret, or that are both the default class.",
	cluster: func(p clusterPass) {
		checkOwners(p)
		checkClashes(p)
	},
}

func checkOwners(p clusterPass) {
	for i, item := range p.Items {
		other, isRepeated := p.EarlierCopy(i)
		if !isRepeated || isHarmlessCopy(item, other) {
			continue
		}
		// The finding goes on a copy that the user can edit, and has asked about.
		if item.Generated && !other.Generated || !p.isSelected(item.Subject()) {
			item, other = other, item
		}
		switch {
		case item.Application == other.Application:
			p.report(item, finding{
				message: sayf("%s has two different copies of %s", item.Application, item),
				hint:    "keep one; to change an object, use a patch",
				notes:   noteAt(other, "the other copy"),
			})
		case !p.ignores(other.Subject()): // either owner may accept it
			p.report(item, hasTwoOwners(item, other))
		}
	}
}

func isHarmlessCopy(item, other deployment.Item) bool {
	isEqual := item.Digest == other.Digest
	switch {
	case item.Kind == "Application" && argo.IsOwnKind(item.Object):
		return true // duplicate-application covers these
	case item.Application == other.Application:
		return isEqual
	case other.Application.HasStandInCluster:
		return true // it may not be on this cluster at all
	case item.Application.Name == other.Application.Name:
		return true // duplicate-application reports the owners
	}
	// Argo CD does not track CRDs, so equal copies do not fight.
	return item.Handwritten && item.Kind == "CustomResourceDefinition" && isEqual
}

func hasTwoOwners(item, other deployment.Item) finding {
	f := finding{
		message: sayf("%s and %s both own %s", other.Application, item.Application, item),
		hint:    "they would take it from each other on every sync; keep it in one of them",
		notes:   noteAt(other, "the other copy"),
	}
	if addon := item.Application.Addon; addon != "" && addon == other.Application.Addon {
		f.message = sayf("the Applications %s and %s both own %s", other.Application.Name, item.Application.Name, item)
		f.hint = "a layer gives both one destination; change that, or turn the addon off on one of the clusters"
		f.notes = nil
	}
	if !item.IsCommitted() && other.Origin.Position == item.Origin.Position {
		// They share a source, so what to look at is where each sends it.
		f.notes = nil
		for _, owner := range []*deployment.Application{other.Application, item.Application} {
			f.notes = append(f.notes, model.Note{
				Message:  owner.String(),
				Position: owner.Origin.At("spec", "destination"),
			})
		}
	}
	return f
}
