package rollout

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/command/rollout/hub"
	"github.com/garboard/garboard/internal/manifest"
)

// hubs opens each hub when it is first needed.
type hubs struct {
	access hub.Access
	opened map[string]*hub.Hub
}

func newHubs(access hub.Access) *hubs { return &hubs{access: access, opened: map[string]*hub.Hub{}} }

func locationsOf(targets []*target) map[location]bool {
	locations := map[location]bool{}
	for _, t := range targets {
		locations[t.location] = true
		if t.parent != nil {
			locations[t.parent.location] = true
		}
	}
	return locations
}

// read lists the Applications in some locations.
func (h *hubs) read(
	ctx context.Context, published *hydrated.Tree, locations map[location]bool,
) (map[address]*hub.Application, error) {
	live := map[address]*hub.Application{}
	for where := range locations {
		if h.opened[where.hub] == nil {
			opened, err := h.access.Open(where.hub)
			if err != nil {
				return nil, err
			}
			h.opened[where.hub] = opened
		}
		applications, err := h.opened[where.hub].List(ctx, where.namespace)
		if err != nil {
			return nil, err
		}
		for _, application := range applications {
			live[address{where, application.Metadata.Name}] = application
		}
		if err := h.checkIdentity(published, where, applications); err != nil {
			return nil, err
		}
	}
	return live, nil
}

// checkIdentity fails if the Argo CD that answered is not this hub's. Whatever is to be removed would seem gone there.
func (h *hubs) checkIdentity(published *hydrated.Tree, where location, applications []*hub.Application) error {
	root := rootOf(published, where.hub)
	if root == nil || root.Namespace != where.namespace {
		return nil
	}
	for _, application := range applications {
		if application.Metadata.Name == root.Name && application.Path() != root.Text("spec", "source", "path") {
			const format = "cannot read %s: that Argo CD is hub %s; give each hub its own context or server"
			return fmt.Errorf(format, h.opened[where.hub], path.Base(application.Path()))
		}
	}

	isOfFleet := func(application *hub.Application) bool {
		return manifest.String(application.Spec, "source", "repoURL") == root.Text("spec", "source", "repoURL")
	}
	if !slices.ContainsFunc(applications, isOfFleet) {
		const format = "cannot read %s: it shows no Application of this fleet; " +
			"check the login's rights or, if the hub is new, run `garboard bootstrap %s`"
		return fmt.Errorf(format, h.opened[where.hub], where.hub)
	}
	return nil
}
