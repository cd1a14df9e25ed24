package rules

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/manifest"
)

// This file holds the causes that perpetual-drift knows.

// driftingField is a field that drifts, whatever else the cluster has.
type driftingField struct {
	group, kind string
	// pattern is as manifest.Matches takes it.
	pattern string
	// value is how its JSON begins. Only an object that has this text is decoded.
	value string
	cause driftCause
	// reason says what happens to the field, or gives "" if nothing does in this object.
	reason func(object *model.Object, path model.Path, value any) string
}

const (
	admissionGroup  = "admissionregistration.k8s.io"
	extensionsGroup = "apiextensions.k8s.io"
	crdKind         = "CustomResourceDefinition"
	anyCustomKind   = "*"
	webhookCA       = "webhooks.*.clientConfig.caBundle"
)

// knownDrifts lists such fields. To support another, add its line.
var knownDrifts = []driftingField{
	{admissionGroup, "MutatingWebhookConfiguration", webhookCA, `"`, overwritten, injectedCA},
	{admissionGroup, "ValidatingWebhookConfiguration", webhookCA, `"`, overwritten, injectedCA},
	{admissionGroup, "MutatingWebhookConfiguration", webhookCA, `""`, filled, replacedByInjector},
	{admissionGroup, "ValidatingWebhookConfiguration", webhookCA, `""`, filled, replacedByInjector},
	{"apiregistration.k8s.io", "APIService", "spec.caBundle", `"`, overwritten, injectedCA},
	{extensionsGroup, crdKind, "spec.conversion.webhook.clientConfig.caBundle", `"`, overwritten, injectedCA},

	// Argo CD knows which zero values the server drops from a built-in kind, but not from these.
	{"", anyCustomKind, "metadata.finalizers", "[]", dropped, notStored},
	{"", anyCustomKind, "metadata.labels", "{}", dropped, notStored},
	{"apiregistration.k8s.io", "APIService", "spec.insecureSkipTLSVerify", "false", dropped, notStored},
	{extensionsGroup, crdKind, "metadata.labels", "{}", dropped, notStored},
	{extensionsGroup, crdKind, "spec.names.categories", "[]", dropped, notStored},
	{extensionsGroup, crdKind, "spec.names.shortNames", "[]", dropped, notStored},
	{extensionsGroup, crdKind, "spec.preserveUnknownFields", "false", dropped, notStored},
	{extensionsGroup, crdKind, "spec.versions.*.additionalPrinterColumns", "[]", dropped, notStored},
	{extensionsGroup, crdKind, "spec.versions.*.additionalPrinterColumns.*.priority", "0", dropped, notStored},
	{extensionsGroup, crdKind, "spec.versions.*.deprecated", "false", dropped, notStored},

	{argo.Group, "Application", "spec.source.directory", "{", overwritten, normalizedByArgoCD},
	{argo.Group, "Application", "spec.source.helm", "{}", overwritten, normalizedByArgoCD},
	{argo.Group, "Application", "spec.source.kustomize", "{}", overwritten, normalizedByArgoCD},
	{argo.Group, "Application", "spec.sources.*.directory", "{", overwritten, normalizedByArgoCD},

	{argo.Group, "Workflow", "spec.ttlStrategy", `{"`, deleted, expires},
	{"batch", "Job", "spec.ttlSecondsAfterFinished", "", deleted, expires},
	{"jobset.x-k8s.io", "JobSet", "spec.ttlSecondsAfterFinished", "", deleted, expires},
}

// caInjectors gives the controller that each annotation asks for a CA bundle.
var caInjectors = []struct{ annotation, controller string }{
	{"cert-manager.io/inject-apiserver-ca", "cert-manager"},
	{"cert-manager.io/inject-ca-from", "cert-manager"},
	{"cert-manager.io/inject-ca-from-secret", "cert-manager"},
	{"service.beta.openshift.io/inject-cabundle", "OpenShift's service CA"},
}

func replacedByInjector(object *model.Object, _ model.Path, _ any) string {
	for _, each := range caInjectors {
		if from := object.Annotations[each.annotation]; from != "" && from != "false" {
			return "states a caBundle, which " + each.controller + " replaces"
		}
	}
	return ""
}

func injectedCA(object *model.Object, path model.Path, value any) string {
	const encodedNewline = "Cg=="
	what := replacedByInjector(object, path, value)
	switch {
	case value == "" && object.Group() == admissionGroup:
		return "" // the entry for an empty value has it
	case value == encodedNewline && what == "":
		return "states a placeholder for caBundle, which its controller has to replace"
	}
	return what
}

func notStored(_ *model.Object, path model.Path, value any) string {
	return fmt.Sprintf("states %s: %s, which the API server drops", path[len(path)-1], compactJSON(value))
}

func normalizedByArgoCD(_ *model.Object, path model.Path, block any) string {
	hasEffect := false
	manifest.EachLeaf(block, nil, func(_ model.Path, value any) {
		hasEffect = hasEffect || value != false && value != ""
	})
	if hasEffect {
		return ""
	}
	return fmt.Sprintf("states %s: %s, which the application controller removes", path[len(path)-1], compactJSON(block))
}

func expires(*model.Object, model.Path, any) string { return "is deleted some time after it ends" }

func compactJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// driftingFields returns the entries of knownDrifts that apply to an object.
func (p clusterPass) driftingFields(item deployment.Item) []drift {
	_, isBuiltin := kube.Builtin(item.Group(), item.Kind)
	isOfKind := func(field driftingField) bool {
		return field.kind == item.Kind && field.group == item.Group() || field.kind == anyCustomKind && !isBuiltin
	}
	if !slices.ContainsFunc(knownDrifts, isOfKind) {
		return nil
	}
	return p.checker.drifts.Get(item.Digest, func() []drift {
		// This is a copy, since the shared object would keep a large CRD decoded.
		scratch := &model.Object{JSON: item.JSON}
		var drifts []drift
		for _, field := range knownDrifts {
			if isOfKind(field) {
				drifts = append(drifts, field.findIn(item.Object, scratch.Body)...)
			}
		}
		return drifts
	})
}

func (f driftingField) findIn(object *model.Object, body func() map[string]any) []drift {
	key := f.pattern[strings.LastIndex(f.pattern, ".")+1:]
	if !bytes.Contains(object.JSON, []byte(`"`+key+`":`+f.value)) {
		return nil
	}
	remedy := "remove " + key
	if f.cause == deleted {
		remedy += ", or make it a hook with the annotation  " + argo.HookAnnotation + ": Sync"
	}
	var drifts []drift
	for path, value := range manifest.Matches(body(), f.pattern) {
		what := f.reason(object, path, value)
		if what != "" && strings.HasPrefix(compactJSON(value), f.value) {
			drifts = append(drifts, drift{cause: f.cause, path: path, what: what, remedy: remedy, pattern: f.pattern})
		}
	}
	return drifts
}

// atomicDefaults lists what the API server adds to atomic lists, for kinds whose schema the input may lack.
var atomicDefaults = map[kube.GroupKind][]string{
	{Group: "apps", Kind: "StatefulSet"}: {
		"spec.volumeClaimTemplates.*.apiVersion", "spec.volumeClaimTemplates.*.kind",
	},

	{Group: "gateway.networking.k8s.io", Kind: "GRPCRoute"}: routeDefaults,
	{Group: "gateway.networking.k8s.io", Kind: "HTTPRoute"}: routeDefaults,
	{Group: "gateway.networking.k8s.io", Kind: "TCPRoute"}:  routeDefaults,
	{Group: "gateway.networking.k8s.io", Kind: "TLSRoute"}:  routeDefaults,
	{Group: "gateway.networking.k8s.io", Kind: "UDPRoute"}:  routeDefaults,
}

var routeDefaults = []string{
	"spec.parentRefs.*.group", "spec.parentRefs.*.kind",
	"spec.rules.*.backendRefs.*.group", "spec.rules.*.backendRefs.*.kind", "spec.rules.*.backendRefs.*.weight",
}

// defaultedFields returns the fields that an object leaves out of an atomic list, and that the API server adds.
func (p clusterPass) defaultedFields(item deployment.Item) []drift {
	patterns := atomicDefaults[kube.KindOf(item.Object)]
	hasSchema := item.Cluster.Kinds.Definition(item.Object) != nil
	if patterns == nil && !hasSchema ||
		p.Hub.Config.DiffStrategy(item.Application.Object, item.Object) != argo.StructuredMergeDiff {
		return nil
	}
	var paths []model.Path
	if hasSchema {
		paths = item.Cluster.Kinds.AtomicDefaults(item.Object)
	} else {
		paths = absentFields(item.Body(), patterns)
	}
	var drifts []drift
	for _, path := range paths {
		drifts = append(drifts, drift{
			cause:   defaulted,
			path:    path,
			what:    fmt.Sprintf("leaves out %s, which the API server adds to a list that is compared whole", path),
			remedy:  "state the defaults",
			pattern: "*",
		})
	}
	return drifts
}

// absentFields returns the paths at which all but the last step of a pattern is there.
func absentFields(body map[string]any, patterns []string) []model.Path {
	var paths []model.Path
	for _, pattern := range patterns {
		dot := strings.LastIndex(pattern, ".")
		for path, parent := range manifest.Matches(body, pattern[:dot]) {
			if key := pattern[dot+1:]; manifest.Get(parent, key) == nil {
				paths = append(paths, append(path, key))
			}
		}
	}
	return paths
}

// aggregatedRules finds an aggregated ClusterRole that states rules.
func (p clusterPass) aggregatedRules(item deployment.Item) []drift {
	if item.Kind != "ClusterRole" || !bytes.Contains(item.JSON, []byte(`"aggregationRule":{`)) {
		return nil
	}
	role, isValid := decodeAs[rbacv1.ClusterRole](item.Object)
	_, statesRules := item.Body()["rules"] // null counts
	if !isValid || role.AggregationRule == nil || !statesRules {
		return nil
	}
	// An empty list stays empty until a role matches.
	if len(role.Rules) == 0 && !slices.ContainsFunc(role.AggregationRule.ClusterRoleSelectors, p.selectsRole) {
		return nil
	}
	return []drift{{
		cause:  overwritten,
		path:   model.Path{"rules"},
		what:   "is aggregated and states rules, which Kubernetes replaces",
		remedy: "remove rules",
	}}
}

func (p clusterPass) selectsRole(written metav1.LabelSelector) bool {
	selector, err := metav1.LabelSelectorAsSelector(&written)
	if err != nil {
		return false
	}
	for item := range p.Deployed() {
		if item.Kind == "ClusterRole" && selector.Matches(labels.Set(item.Labels)) {
			return true
		}
	}
	// Kubernetes' own roles have these labels.
	return strings.Contains(selector.String(), "rbac.authorization.k8s.io/aggregate-to-")
}

// scaledReplicas returns an autoscaler's target, if that states a count which the autoscaler may change.
func (p clusterPass) scaledReplicas(item deployment.Item) (deployment.Item, drift, bool) {
	autoscaler, isAutoscaler := kube.ReadAutoscaler(item.Object)
	if !isAutoscaler {
		return deployment.Item{}, drift{}, false
	}
	target, found := p.Find(autoscaler.TargetKind, item.LiveNamespace(), autoscaler.TargetName)
	if !found {
		return deployment.Item{}, drift{}, false
	}
	replicas, isStated := kube.Replicas(target.Object)
	isFixed := autoscaler.Min == autoscaler.Max && replicas == autoscaler.Min
	// Kubernetes' autoscaler takes 0 to mean that it is switched off.
	isOff := replicas == 0 && item.Kind == "HorizontalPodAutoscaler"
	by := item
	return target, drift{
		cause:  overwritten,
		path:   model.Path{"spec", "replicas"},
		what:   fmt.Sprintf("states replicas: %d, which %s changes", replicas, item),
		remedy: "remove replicas",
		by:     &by,
	}, isStated && !isFixed && !isOff
}
