package generate

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	admission "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
)

// webhook is an admission webhook that refuses what it intercepts while it is down.
type webhook struct {
	name                string
	rules               []admission.RuleWithOperations
	namespaces, objects labels.Selector
}

func isWebhookConfiguration(object *model.Object) bool {
	return strings.HasSuffix(object.Kind, "WebhookConfiguration") && object.Group() == admission.GroupName
}

func failClosedWebhooks(configuration *model.Object) []webhook {
	var decoded admission.ValidatingWebhookConfiguration
	if json.Unmarshal(configuration.JSON, &decoded) != nil {
		return nil
	}
	selector := func(written *metav1.LabelSelector) labels.Selector {
		if written == nil {
			return labels.Everything()
		}
		if parsed, err := metav1.LabelSelectorAsSelector(written); err == nil {
			return parsed
		}
		return labels.Nothing()
	}
	var webhooks []webhook
	for _, each := range decoded.Webhooks {
		if each.FailurePolicy == nil || *each.FailurePolicy == admission.Fail {
			webhooks = append(webhooks, webhook{
				name:       each.Name,
				rules:      each.Rules,
				namespaces: selector(each.NamespaceSelector),
				objects:    selector(each.ObjectSelector),
			})
		}
	}
	return webhooks
}

func (g graph) linkWebhooks(namespaces map[string]renderedNamespace) {
	type owned struct {
		webhook
		owner *node
	}
	var webhooks []owned
	g.eachObject(func(n *node, resource model.Resource) {
		if isWebhookConfiguration(resource.Object) {
			decode := func() []webhook { return failClosedWebhooks(resource.Object) }
			for _, each := range g.webhooks.Get(resource.Digest, decode) {
				webhooks = append(webhooks, owned{each, n})
			}
		}
	})
	g.eachObject(func(n *node, resource model.Resource) {
		// The API server never sends webhook configurations to a webhook.
		if len(webhooks) == 0 || isWebhookConfiguration(resource.Object) {
			return
		}
		request := g.requestFor(resource.Object)
		for _, each := range webhooks {
			if !n.follows(each.owner) && each.intercepts(request, namespaces) {
				n.link(each.owner, fmt.Sprintf("its webhook %s admits %s", each.name, resource))
			}
		}
	})
}

// request is the creation of an object, as the API server sees it.
type request struct {
	*model.Object
	group, resource string
}

func (g graph) requestFor(object *model.Object) request {
	plural, _ := kube.Plural(object.Group(), object.Kind)
	if custom, _ := g.cluster.Kinds.Custom(object); custom.CRD != nil {
		plural = custom.CRD.Plural
	} else if plural == "" {
		plural = strings.ToLower(object.Kind) + "s"
	}
	return request{object, object.Group(), plural}
}

func (w webhook) intercepts(r request, namespaces map[string]renderedNamespace) bool {
	if !slices.ContainsFunc(w.rules, r.matches) || !w.objects.Matches(labels.Set(r.Labels)) {
		return false
	}
	name, namespaceLabels := r.Namespace, namespaces[r.Namespace].labels
	if r.resource == "namespaces" && r.group == "" {
		name, namespaceLabels = r.Name, r.Labels
	}
	all := labels.Set{"kubernetes.io/metadata.name": name}
	maps.Copy(all, namespaceLabels)
	return name == "" || w.namespaces.Matches(all)
}

// matches ignores versions, as the default matchPolicy converts between them.
func (r request) matches(rule admission.RuleWithOperations) bool {
	has := func(values []string, value string) bool {
		return slices.Contains(values, value) || slices.Contains(values, "*")
	}
	anyScope := rule.Scope == nil || *rule.Scope == admission.AllScopes
	inScope := anyScope || (*rule.Scope == admission.NamespacedScope) == (r.Namespace != "")
	coversResource := has(rule.Resources, r.resource) ||
		slices.Contains(rule.Resources, "*/*") ||
		slices.Contains(rule.Resources, r.resource+"/*")
	coversCreate := slices.Contains(rule.Operations, admission.Create) ||
		slices.Contains(rule.Operations, admission.OperationAll)
	return has(rule.APIGroups, r.group) && inScope && coversResource && coversCreate
}
