package rules

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/garboard/garboard/compiler/internal/reference"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
)

// checkWebhooks is the part of sync-deadlock that finds webhooks which keep their own server from starting.
func checkWebhooks(p clusterPass, configuration *reference.Entry) {
	for _, webhook := range configuration.Webhooks {
		if webhook.HasConditions {
			continue
		}
		servers := p.references().Backends(webhook.Service)
		isSpared := func(server reference.Match) bool {
			return !intercepts(p, webhook, server.Entry, server.PodRequest())
		}
		switch {
		case servers == nil:
		case slices.ContainsFunc(servers, isSpared):
			checkBeforeServer(p, webhook, configuration, servers[0].Entry)
		default:
			server := servers[0].Entry
			p.report(configuration.Item, finding{
				path: webhook.Path,
				message: sayf("the webhook %s of %s must admit its own pods, so once none is running, none can start",
					webhook.Name, configuration.Item),
				hint: fmt.Sprintf("spare them with  namespaceSelector: {matchExpressions: "+
					"[{key: %s, operator: NotIn, values: [%s]}]}", corev1.LabelMetadataName, server.Namespace),
				notes: noteOn(server, server.String()+" serves it"),
			})
		}
	}
}

// checkBeforeServer looks for an object that a webhook must admit in a step before that of its server.
func checkBeforeServer(p clusterPass, webhook reference.Webhook, configuration, server *reference.Entry) {
	registered := argo.StepOf(configuration.Object)
	served := argo.StepOf(server.Object)
	if server.Application != configuration.Application || registered.Compare(served) >= 0 {
		return
	}
	for _, entry := range p.references().Entries {
		step := argo.StepOf(entry.Object)
		// Within its own step, a configuration is applied after the built-in kinds.
		isBetween := registered.Compare(step) < 0 && (step.Compare(served) < 0 || entry == server)
		if entry.Application != server.Application || !isBetween {
			continue
		}
		if intercepts(p, webhook, entry, reference.RequestFor(entry.Object, entry.Cluster.Kinds)) {
			p.report(configuration.Item, finding{
				path: webhook.Path,
				message: sayf("the webhook %s of %s must admit %s before %s is there to answer",
					webhook.Name, configuration.Item, entry.Item, server.Item),
				hint: fmt.Sprintf("the first sync never gets there; make %s an ordinary object with  %s",
					configuration, waveAnnotation(served.Wave+1)),
				notes: noteOn(entry, entry.String()),
			})
			return
		}
	}
}

// intercepts reports whether a webhook is sure to be asked about a request in an entry's namespace.
func intercepts(p clusterPass, webhook reference.Webhook, entry *reference.Entry, request reference.Request) bool {
	if namespace := p.references().Namespace(entry.Namespace); namespace != nil {
		return webhook.Intercepts(request, namespace.Labels)
	}
	owner := entry.Application
	if owner != nil && owner.Destination.Namespace == entry.Namespace && argo.CreatesNamespace(owner.Object) {
		labels := manifest.StringMap(owner.Body(), "spec", "syncPolicy", "managedNamespaceMetadata", "labels")
		return webhook.Intercepts(request, labels)
	}
	return !webhook.ReadsNamespaceLabels() && webhook.Intercepts(request, nil)
}
