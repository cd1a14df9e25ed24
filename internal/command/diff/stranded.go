package diff

import (
	"fmt"
	"path"
	"reflect"
	"slices"

	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/command/diff/predict"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/tree"
)

// removeStranded removes an addon's objects while the published project still lets Argo CD delete them.
func (p *preparation) removeStranded(h hazard) {
	addon := h.Place
	published := p.before.Application(addon)
	next := p.after.Application(addon)
	if next == nil {
		p.removeAddon(published)
		return
	}

	var added, removed []string
	for _, object := range h.objects {
		p.patch.remove(object.Before.Path)
		removed = append(removed, path.Base(object.Before.Path))
		p.steps.Add(fmt.Sprintf("remove %s from %s", object.Before, addon.Addon), addon.Cluster)
	}
	switch {
	case movesWithinProject(published, next):
		added = p.addInNewNamespace(published, next)
	case len(removed) == len(p.resourcesOf(addon)):
		p.set(published, true, "spec", "syncPolicy", "automated", "allowEmpty")
	}
	p.patch.reindex(addon.Folder(), added, removed)
}

func (p *preparation) resourcesOf(addon hydrated.Place) []*hydrated.File {
	return slices.DeleteFunc(p.before.Files(addon.Folder()), func(file *hydrated.File) bool {
		return !predict.IsResource(file)
	})
}

func (p *preparation) removeAddon(application *hydrated.File) {
	addon := application.Place
	p.patch.remove(addon.Folder())
	p.patch.remove(application.Path)
	p.patch.reindex(tree.Apps(addon.Cluster), nil, []string{path.Base(application.Path)})
	p.steps.Add("remove addon "+addon.Addon, addon.Cluster)
}

// movesWithinProject reports whether an addon changes its namespace and keeps its Application and project.
func movesWithinProject(published, next *hydrated.File) bool {
	same := func(field ...string) bool { return published.Text(field...) == next.Text(field...) }
	return published.Path == next.Path && same("spec", "project") && !same("spec", "destination", "namespace")
}

// addInNewNamespace creates an addon's new objects in the step that removes the old, so that it is never without both.
// The project gains its new rights and keeps its old ones. It returns the files for the folder's index.
func (p *preparation) addInNewNamespace(published, next *hydrated.File) (listed []string) {
	addon := next.Place
	p.patch.copyFrom(p.after, next.Path)
	index := p.after.File(addon.Folder() + "/" + tree.Index)
	for _, file := range p.after.Files(addon.Folder()) {
		if p.before.Has(file.Path) {
			continue
		}
		p.patch.copyFrom(p.after, file.Path)
		if name := path.Base(file.Path); slices.Contains(manifest.Strings(index.Body, "resources"), name) {
			listed = append(listed, name)
		}
	}

	hub := p.before.Hub(addon.Cluster)
	name := published.Text("spec", "project")
	p.widenProject(p.before.Project(hub, name), p.after.Project(hub, name))
	step := fmt.Sprintf("move %s to its new namespace, while project %s admits both", addon.Addon, name)
	p.steps.Add(step, addon.Cluster)
	return listed
}

// widenProject adds to a published project the destinations and kinds that its next version has.
func (p *preparation) widenProject(published, next *hydrated.File) {
	if published == nil || next == nil {
		return
	}
	for _, field := range []string{"destinations", "clusterResourceWhitelist", "namespaceResourceWhitelist"} {
		entries := slices.Clone(manifest.List(published.Body, "spec", field))
		if entries == nil && field == "namespaceResourceWhitelist" {
			// Without this list, every kind is allowed already.
			continue
		}
		for _, entry := range manifest.List(next.Body, "spec", field) {
			if !slices.ContainsFunc(entries, func(other any) bool { return reflect.DeepEqual(entry, other) }) {
				entries = append(entries, entry)
			}
		}
		if len(entries) > 0 {
			p.set(published, entries, "spec", field)
		}
	}
}
