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
	steps := []string{"garboard compile"}
	last := []string{"# Commit the fleet, then:", "garboard publish --push"}
	for _, hub := range c.usedClusters() {
		if hub.hub != nil {
			continue
		}
		if detach := c.detach(hub.instance); len(detach) > 0 {
			steps = append(steps, "# With kubectl pointing at "+hub.name+":")
			steps = append(steps, detach...)
		}
		if patches := c.repoint(hub.instance); len(patches) > 0 {
			last = append(last, "# With kubectl pointing at "+hub.name+", remove the fields that applying would leave:")
			last = append(last, patches...)
		}
		last = append(last, "garboard bootstrap "+hub.name+"  # prints the last steps")
	}
	return append(steps, last...)
}

// kubectlFor returns the start of a command about one of Argo CD's objects.
func (c *conversion) kubectlFor(object *model.Object) string {
	return "kubectl --namespace=" + shell.Quote(cmp.Or(object.Namespace, c.argoNamespace()))
}

func nameForKubectl(object *model.Object) string {
	return shell.Quote(strings.ToLower(object.Kind) + ".argoproj.io/" + object.Name)
}

// detach removes each parent and ApplicationSet above a converted Application,
// from the top down, so that none is put back by the one above it.
func (c *conversion) detach(instance string) (steps []string) {
	done := map[*model.Object]bool{}
	remove := func(object *model.Object) {
		if object == nil || done[object] {
			return
		}
		done[object] = true
		kubectl := c.kubectlFor(object)
		target := nameForKubectl(object)
		steps = append(steps,
			kubectl+" patch "+target+` --type=merge --patch='{"metadata":{"finalizers":null}}'`,
			kubectl+" delete "+target+" --cascade=orphan")
	}
	var removeAbove func(application *model.Application)
	removeAbove = func(application *model.Application) {
		if parent := application.Parent; parent != nil {
			removeAbove(parent)
			if parent.Hub == instance {
				remove(parent.Object)
			}
		}
		if application.Hub == instance {
			remove(application.Set)
		}
	}
	for _, p := range c.active() {
		removeAbove(p.Application)
	}

	// A parent that only deploys projects would keep overwriting the fleet's.
	isProject := func(resource model.Resource) bool { return resource.Kind == "AppProject" }
	for _, parent := range c.parents {
		if parent.Hub == instance && slices.ContainsFunc(parent.Resources, isProject) {
			removeAbove(parent)
			remove(parent.Object)
		}
	}

	isOrphaned := func(p *placement) bool {
		return p.skipReason != "" && (done[p.Set] || p.Parent != nil && done[p.Parent.Object])
	}
	if slices.ContainsFunc(c.placements, isOrphaned) {
		const warning = "# The Applications that were not converted go on syncing, " +
			"but nothing will update their own manifests."
		steps = slices.Insert(steps, 0, warning)
	}
	return steps
}
