package rules

import (
	"fmt"

	"github.com/garboard/garboard/compiler/internal/findings"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
)

var duplicateObject = rule{
	id: "duplicate-object", severity: model.Error,
	summary: "Two addons or Applications own one object, or one has two different copies",
	doc: "Two owners take the object from each other on every sync, and either may prune it. Of two copies in one Application, the last wins in silence. " +
		"Keep one; a patch with `$patch: delete` drops a chart's copy, and `skipCrds` its CRDs.",
	run: func(p *Pass) {
		byCluster := map[*Cluster][]*App{}
		for _, app := range p.Apps {
			byCluster[app.On] = append(byCluster[app.On], app)
		}
		type key struct{ group, kind, namespace, name string }
		first := map[key]Item{}
		for _, apps := range byCluster {
			clear(first)
			for _, app := range apps {
				for _, resource := range app.Resources {
					// duplicate-application covers Applications.
					if resource.Name == "" || !argo.PhasesOf(resource.Object).Applied() || resource.Kind == "Application" && resource.Group() == "argoproj.io" {
						continue
					}
					id, item := key{resource.Group(), resource.Kind, resource.Namespace, resource.Name}, Item{Resource: resource, App: app}
					if _, known := app.On.Kinds.Scope(resource.Object); !known && !app.generated() && id.namespace == "" {
						id.namespace = app.Destination.Namespace // where Argo CD puts it, unless its kind is cluster-scoped
					}
					if other, seen := first[id]; seen {
						p.reportDuplicate(item, other)
					} else {
						first[id] = item
					}
				}
			}
		}
	},
}

func (p *Pass) reportDuplicate(item, other Item) {
	f := finding{notes: []model.Note{{Message: "the other copy", Position: other.Origin.At()}}}
	if other.Origin.Via != "" {
		f.notes[0].Message += ", from " + other.Origin.Via
	}
	switch {
	case other.App == item.App && other.Digest == item.Digest, other.App != item.App && other.App.Name == item.App.Name:
		return
	case p.Fleet == nil && item.Kind == "CustomResourceDefinition" && other.Digest == item.Digest:
		return // Argo CD does not track CRDs, so equal copies do not fight
	case other.App == item.App:
		f.message, f.hint = fmt.Sprintf("%s has two different copies of %s", item.App.title(), item), "keep one; to change an object, use a patch"
	case p.collector.Ignores(findings.Subject{Rule: p.rule, Addon: other.App.Addon, Cluster: other.App.Cluster, Object: other.String()}):
		return // either owner may accept it
	default:
		f.message = fmt.Sprintf("%s and %s both own %s", other.App.title(), item.App.title(), item)
		f.hint = "they would take it from each other on every sync; keep it in one of them"
		if !item.App.generated() && other.Origin.Position == item.Origin.Position {
			f.notes = nil
			for _, owner := range []*App{other.App, item.App} {
				f.notes = append(f.notes, model.Note{Message: owner.title(), Position: owner.Origin.At("spec", "destination")})
			}
		}
	}
	p.report(item, f)
}
