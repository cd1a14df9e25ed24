package pipeline

import (
	"context"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/model"
)

// visitor is an addon that is rendered for one cluster, and that a layer sends to
// another of the same hub. It is kept until the hub closes, and checked with its host.
type visitor struct {
	application *deployment.Application
	host        *member
	// apis are the kinds that the addon declares.
	apis []string
}

// redirect returns the other cluster to which a layer has pointed an Application,
// or nil. For an address that the fleet does not know, the best guess is a
// cluster like the one that the addon was rendered for.
func (o *openHub) redirect(application *deployment.Application) *member {
	to := application.Destination
	own := application.DestinationCluster.Address
	if (to.Server == "" || to.Server == own.Server) && (to.Name == "" || to.Name == own.Name) {
		return nil
	}
	host := o.byName[to.Name]
	if to.Server != "" {
		host = o.byServer[to.Server]
	}
	if host != nil && host.spec.Name != application.Cluster {
		return host
	}
	unknown := *application.DestinationCluster
	unknown.Address = model.Destination{Server: to.Server, Name: to.Name}
	unknown.Origin = nil
	unknown.HasSecret = false
	application.DestinationCluster = &unknown
	return nil
}

func (h *hubRun) checkVisitors(ctx context.Context, open *openHub) {
	byHost := map[*member][]visitor{}
	for _, each := range h.members {
		for _, visitor := range each.visitors {
			byHost[visitor.host] = append(byHost[visitor.host], visitor)
		}
		each.visitors = nil
	}
	for host, visitors := range byHost {
		if host == h.self {
			h.checkVisit(ctx, open.own.index, visitors)
		} else if output := h.render(ctx, host.spec); output != nil {
			// The host's objects were released, so it is rendered again.
			h.checkVisit(ctx, h.generate(open, output, h.generator).index, visitors)
		}
	}
}

func (h *hubRun) checkVisit(ctx context.Context, host *deployment.Index, visitors []visitor) {
	cluster := *host.Cluster
	cluster.Kinds = cluster.Kinds.Clone()
	contents := deployment.Contents{Hub: host.Hub, Cluster: &cluster, Neighbours: host}
	for _, each := range visitors {
		cluster.Kinds.AddCRDs(each.application.Resources, each.application.Addon)
		cluster.Kinds.AddAPIs(each.apis, each.application.Addon)
		cluster.Complete = cluster.Complete && each.application.DestinationCluster.Complete
		each.application.DestinationCluster = &cluster
		contents.Applications = append(contents.Applications, each.application)
	}
	h.checker.Cluster(ctx, deployment.NewIndex(contents))
}
