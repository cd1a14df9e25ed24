package handwritten

import (
	"maps"
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
)

// configureHubs gives each Argo CD the settings that the input has for it.
func (a *assembly) configureHubs(trees []*appTree) {
	var all []model.Resource
	for _, name := range slices.Sorted(maps.Keys(a.onHub)) {
		all = append(all, a.onHub[name]...)
	}
	// Settings that cannot be told to be a hub's own may still be. They can excuse an object, but not fault one.
	elsewhere := argo.ReadSettings(all, argo.Version{})
	elsewhere.Filters = nil
	elsewhere.Unreadable = a.hasUnrenderedArgoCD(trees)

	unread := a.findUnread(trees)
	for name, hub := range a.hubs {
		hub.Unread = unread
		hub.Config = argo.ReadSettings(a.onHub[name], argo.Version{})
		hub.Config.Unreadable = elsewhere.Unreadable
		if !hub.Config.Found {
			hub.Config = elsewhere
		}
	}
}

// hasUnrenderedArgoCD reports whether a source that failed seems, by its name, to install Argo CD.
func (a *assembly) hasUnrenderedArgoCD(trees []*appTree) bool {
	for _, each := range a.applications {
		if each.Failure != "" && (namesArgoCD(each.Name) || slices.ContainsFunc(each.Sources, holdsArgoCD)) {
			return true
		}
	}
	return slices.ContainsFunc(trees, func(each *appTree) bool { return each.err != nil && namesArgoCD(each.name) })
}
