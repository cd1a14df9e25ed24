package reference

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	admission "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/garboard/garboard/compiler/internal/validate/kinds"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
)

// Webhook is an admission webhook that refuses what it intercepts while it is down.
type Webhook struct {
	Name string
	Path model.Path
	// Service has no name if the webhook is called by URL.
	Service ID
	// HasConditions is set when CEL expressions narrow what it intercepts.
	HasConditions bool

	rules               []admission.RuleWithOperations
	namespaces, objects labels.Selector
}

func isWebhookConfiguration(object *model.Object) bool {
	return strings.HasSuffix(object.Kind, "WebhookConfiguration") && object.Group() == admission.GroupName
}

func failClosedWebhooks(configuration *model.Object) []Webhook {
	var decoded admission.ValidatingWebhookConfiguration
	if !isWebhookConfiguration(configuration) || json.Unmarshal(configuration.JSON, &decoded) != nil {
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
	var webhooks []Webhook
	for i, each := range decoded.Webhooks {
		if each.FailurePolicy != nil && *each.FailurePolicy != admission.Fail {
			continue
		}
		webhook := Webhook{
			Name:          each.Name,
			Path:          model.Path{"webhooks", strconv.Itoa(i)},
			HasConditions: len(each.MatchConditions) > 0,
			rules:         each.Rules,
			namespaces:    selector(each.NamespaceSelector),
			objects:       selector(each.ObjectSelector),
		}
		if called := each.ClientConfig.Service; called != nil {
			webhook.Service = ID{service, called.Namespace, called.Name}
		}
		webhooks = append(webhooks, webhook)
	}
	return webhooks
}

// Request is the creation of an object, as the API server sees it.
type Request struct {
	group, resource string
	namespace, name string
	labels          map[string]string
}

// RequestFor returns the request that creates an object on a cluster with some kinds.
func RequestFor(object *model.Object, table *kinds.Table) Request {
	plural, _ := kube.Plural(object.Group(), object.Kind)
	if custom, _ := table.Custom(object); custom.CRD != nil {
		plural = custom.CRD.Plural
	} else if plural == "" {
		plural = strings.ToLower(object.Kind) + "s"
	}
	return Request{object.Group(), plural, object.Namespace, object.Name, object.Labels}
}

// PodRequest returns the request that creates one of the selected pods.
func (m Match) PodRequest() Request {
	return Request{resource: "pods", namespace: m.Entry.Namespace, labels: m.Labels}
}

// Intercepts reports whether the webhook is asked about a request in a namespace with some labels.
func (w Webhook) Intercepts(r Request, namespaceLabels map[string]string) bool {
	// The API server never sends webhook configurations to a webhook.
	if r.group == admission.GroupName && strings.HasSuffix(r.resource, "webhookconfigurations") {
		return false
	}
	if !slices.ContainsFunc(w.rules, r.matches) || !w.objects.Matches(labels.Set(r.labels)) {
		return false
	}
	name := r.namespace
	if r.resource == "namespaces" && r.group == "" {
		name, namespaceLabels = r.name, r.labels
	}
	all := labels.Set{corev1.LabelMetadataName: name}
	maps.Copy(all, namespaceLabels)
	return name == "" || w.namespaces.Matches(all)
}

// ReadsNamespaceLabels reports whether the webhook goes by more of a namespace than its name.
func (w Webhook) ReadsNamespaceLabels() bool {
	requirements, _ := w.namespaces.Requirements()
	return slices.ContainsFunc(requirements, func(each labels.Requirement) bool {
		return each.Key() != corev1.LabelMetadataName
	})
}

// matches ignores versions, as the default matchPolicy converts between them.
func (r Request) matches(rule admission.RuleWithOperations) bool {
	has := func(values []string, value string) bool {
		return slices.Contains(values, value) || slices.Contains(values, "*")
	}
	anyScope := rule.Scope == nil || *rule.Scope == admission.AllScopes
	inScope := anyScope || (*rule.Scope == admission.NamespacedScope) == (r.namespace != "")
	coversResource := has(rule.Resources, r.resource) ||
		slices.Contains(rule.Resources, "*/*") ||
		slices.Contains(rule.Resources, r.resource+"/*")
	coversCreate := slices.Contains(rule.Operations, admission.Create) ||
		slices.Contains(rule.Operations, admission.OperationAll)
	return has(rule.APIGroups, r.group) && inScope && coversResource && coversCreate
}
