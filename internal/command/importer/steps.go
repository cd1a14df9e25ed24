package importer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/shell"
)

// steps returns the commands that detach the old parents without a cascade, and start the fleet.
func (c *conversion) steps() []string {
	// The parents go first: one that watches the fleet's repository would apply the new files.
	steps, last := []string{"garboard compile"}, []string{"# Commit the fleet, then:", "garboard publish --push"}
	for _, hub := range c.usedClusters() {
		if hub.hub != nil {
			continue
		}
		if detach := c.detach(hub.argo); len(detach) > 0 {
			steps = append(append(steps, "# With kubectl pointing at "+hub.name+":"), detach...)
		}
		last = append(last, "garboard bootstrap "+hub.name+"  # prints the last steps")
	}
	return append(steps, last...)
}

// detach removes each parent and ApplicationSet above a converted Application,
// from the top down, so that none is put back by the one above it.
func (c *conversion) detach(argo string) (steps []string) {
	done := map[*model.Object]bool{}
	remove := func(object *model.Object) {
		if object == nil || done[object] {
			return
		}
		done[object] = true
		kubectl := "kubectl --namespace=" + shell.Quote(cmp.Or(object.Namespace, c.argoNamespace()))
		target := shell.Quote(strings.ToLower(object.Kind) + ".argoproj.io/" + object.Name)
		steps = append(steps,
			kubectl+" patch "+target+` --type=merge --patch='{"metadata":{"finalizers":null}}'`,
			kubectl+" delete "+target+" --cascade=orphan")
	}
	var removeAbove func(application *model.Application)
	removeAbove = func(application *model.Application) {
		if parent := application.Parent; parent != nil {
			removeAbove(parent)
			if parent.Hub == argo {
				remove(parent.Object)
			}
		}
		if application.Hub == argo {
			remove(application.Set)
		}
	}
	for _, p := range c.active() {
		removeAbove(p.Application)
	}
	// A parent of projects alone would fight the fleet for them.
	for _, parent := range c.parents {
		if parent.Hub == argo && slices.ContainsFunc(parent.Resources, func(each model.Resource) bool { return each.Kind == "AppProject" }) {
			removeAbove(parent)
			remove(parent.Object)
		}
	}
	if slices.ContainsFunc(c.placements, func(p *placement) bool {
		return p.left != "" && (done[p.Set] || p.Parent != nil && done[p.Parent.Object])
	}) {
		steps = slices.Insert(steps, 0, "# The Applications that were not converted go on syncing, but nothing will update their own manifests.")
	}
	return steps
}
