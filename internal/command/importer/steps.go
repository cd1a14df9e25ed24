package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/shell"
	"github.com/garboard/garboard/internal/words"
)

// steps returns the commands that detach the old parents without a cascade, and start the fleet.
func (c *conversion) steps() []string {
	// The parents go first: one that watches the fleet's repository would apply the new files.
	steps := []string{"garboard compile"}
	last := []string{"# Commit the fleet, then:", "garboard publish --push"}
	seen := map[string]bool{}
	for _, hub := range c.usedHubs() {
		// Two Argo CDs may share a cluster.
		if !seen[hub.instance] {
			detach := slices.Concat(c.releaseRootCharts(hub.instance), c.detach(hub.instance))
			steps = append(steps, withHeading("# With kubectl pointing at "+hub.name+":", detach)...)
			heading := "# With kubectl pointing at " + hub.name + ", remove the fields that applying would leave:"
			last = append(last, withHeading(heading, c.repoint(hub.instance))...)
		}
		seen[hub.instance] = true
		last = append(last, "garboard bootstrap "+hub.name+"  # prints the last steps")
	}
	return append(steps, last...)
}

func withHeading(heading string, steps []string) []string {
	if len(steps) == 0 {
		return nil
	}
	return slices.Insert(steps, 0, heading)
}

// kubectlFor returns the start of a command about an Application, or about the ApplicationSet that makes it.
func (c *conversion) kubectlFor(application *model.Application, object *model.Object) string {
	return "kubectl --namespace=" + shell.Quote(cmp.Or(object.Namespace, c.argoCDOf(application).namespace))
}

func nameForKubectl(object *model.Object) string {
	return shell.Quote(strings.ToLower(object.Kind) + ".argoproj.io/" + object.Name)
}

// detach removes each parent and ApplicationSet above a converted Application,
// from the top down, so that none is put back by the one above it.
func (c *conversion) detach(instance string) (steps []string) {
	done := map[*model.Object]bool{}
	losesSome := false
	remove := func(application *model.Application, object *model.Object) {
		if object == nil || done[object] || application.Hub != instance {
			return
		}
		done[object] = true
		if lost := c.lostWith(object); len(lost) > 0 {
			losesSome = true
			steps = append(steps, fmt.Sprintf("# %s also holds what the fleet does not: %s.", object, words.List(lost)))
		}
		kubectl := c.kubectlFor(application, object)
		target := nameForKubectl(object)
		steps = append(steps,
			kubectl+" patch "+target+` --type=merge --patch='{"metadata":{"finalizers":null}}'`,
			kubectl+" delete "+target+" --cascade=orphan")
	}
	var removeAbove func(application *model.Application)
	removeAbove = func(application *model.Application) {
		if parent := application.Parent; parent != nil {
			removeAbove(parent)
			remove(parent, parent.Object)
		}
		remove(application, application.Set)
	}
	hasHeir := map[*model.Application]bool{}
	for _, p := range c.active() {
		removeAbove(p.Application)
		hasHeir[p.replaces] = true
	}

	// A parent with no converted Application would still overwrite the fleet's projects, or its heir's objects.
	isProject := func(resource model.Resource) bool { return resource.Kind == "AppProject" }
	for _, parent := range c.parents {
		if hasHeir[parent] || slices.ContainsFunc(parent.Resources, isProject) && !parent.StandIn {
			removeAbove(parent)
			remove(parent, parent.Object)
		}
	}

	if losesSome {
		const warning = "# The Applications that were not converted go on syncing, " +
			"but nothing will update their own manifests."
		steps = slices.Insert(steps, 0, warning)
	}
	return steps
}

// lostWith names what a parent or ApplicationSet manages and the fleet does not.
func (c *conversion) lostWith(holder *model.Object) (names []string) {
	isChild := func(application *model.Application) bool {
		return application.Set == holder || application.Parent != nil && application.Parent.Object == holder
	}
	for _, p := range c.placements {
		if p.skipReason != "" && isChild(p.Application) {
			names = append(names, p.Name)
		}
	}
	for _, parent := range c.parents {
		if isChild(parent) && !c.isReplaced(parent) {
			names = append(names, parent.Name)
		}
		if parent.Object != holder {
			continue
		}
		for _, resource := range parent.Resources {
			makesAny := func(each *model.Application) bool {
				return each.Parent == parent && each.Set != nil && each.Set.Name == resource.Name
			}
			isIdleSet := resource.Kind == "ApplicationSet" && !slices.ContainsFunc(c.original.Applications, makesAny)
			if isIdleSet || resource.Kind == "AppProject" && !c.mayKeep(resource.Name) {
				names = append(names, resource.String())
			}
		}
		names = append(names, c.unmanagedObjects(parent)...)
		if parent.Failure != "" {
			names = slices.Insert(names, 0, "all that could not be rendered")
		}
	}
	return names
}

// isReplaced reports whether the fleet has anything of a parent's.
func (c *conversion) isReplaced(parent *model.Application) bool {
	return slices.ContainsFunc(c.active(), func(p *placement) bool {
		for each := cmp.Or(p.replaces, p.Parent); each != nil; each = each.Parent {
			if each == parent {
				return true
			}
		}
		return false
	})
}
