package validate

import (
	"net/url"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

func checkMutatingWebhooks(root place, hooks []admissionv1.MutatingWebhook) {
	common := make([]admissionv1.ValidatingWebhook, len(hooks))
	for i, hook := range hooks {
		unsetOr(root.item("webhooks", i).child("reinvocationPolicy"), hook.ReinvocationPolicy, "Never", "IfNeeded")
		common[i] = admissionv1.ValidatingWebhook{
			Name:                    hook.Name,
			ClientConfig:            hook.ClientConfig,
			Rules:                   hook.Rules,
			FailurePolicy:           hook.FailurePolicy,
			MatchPolicy:             hook.MatchPolicy,
			NamespaceSelector:       hook.NamespaceSelector,
			ObjectSelector:          hook.ObjectSelector,
			SideEffects:             hook.SideEffects,
			TimeoutSeconds:          hook.TimeoutSeconds,
			AdmissionReviewVersions: hook.AdmissionReviewVersions,
			MatchConditions:         hook.MatchConditions,
		}
	}
	checkWebhooks(root, common)
}

func checkWebhooks(root place, hooks []admissionv1.ValidatingWebhook) {
	names := nameSet{}
	for i, hook := range hooks {
		p := root.item("webhooks", i)
		if p.child("name").required(dnsName, hook.Name) && strings.Count(hook.Name, ".") < 2 {
			p.child("name").fail(`must have at least three parts, as in "check.example.com"`)
		}
		names.add(p.child("name"), hook.Name)
		checkClientConfig(p.child("clientConfig"), hook.ClientConfig)
		checkReviewVersions(p.child("admissionReviewVersions"), hook.AdmissionReviewVersions)
		if p.child("sideEffects").require(hook.SideEffects != nil) {
			oneOf(p.child("sideEffects"), *hook.SideEffects, "None", "NoneOnDryRun")
		}
		unsetOr(p.child("failurePolicy"), hook.FailurePolicy, "Fail", "Ignore")
		unsetOr(p.child("matchPolicy"), hook.MatchPolicy, "Equivalent", "Exact")
		between(p.child("timeoutSeconds"), hook.TimeoutSeconds, 1, 30)
		checkSelector(p.child("namespaceSelector"), hook.NamespaceSelector)
		checkSelector(p.child("objectSelector"), hook.ObjectSelector)
		for j, rule := range hook.Rules {
			checkWebhookRule(p.item("rules", j), rule)
		}
		for j, condition := range hook.MatchConditions {
			p.item("matchConditions", j).child("name").required(qualifiedName, condition.Name)
			p.item("matchConditions", j).child("expression").require(strings.TrimSpace(condition.Expression) != "")
		}
	}
}

func checkReviewVersions(p place, versions []string) {
	if p.require(len(versions) > 0) && !slices.Contains(versions, "v1") && !slices.Contains(versions, "v1beta1") {
		p.fail("must include v1 or v1beta1")
	}
	names := nameSet{}
	for i, version := range versions {
		p.index(i).matches(serviceName, version)
		names.add(p.index(i), version)
	}
}

func checkWebhookRule(p place, rule admissionv1.RuleWithOperations) {
	checkWildcardList(p.child("operations"), rule.Operations)
	checkWildcardList(p.child("apiGroups"), rule.APIGroups)
	checkWildcardList(p.child("apiVersions"), rule.APIVersions)
	p.child("resources").require(len(rule.Resources) > 0)
	unsetOr(p.child("scope"), rule.Scope, "*", "Cluster", "Namespaced")
	for i, operation := range rule.Operations {
		oneOf(p.item("operations", i), operation, "CREATE", "UPDATE", "DELETE", "CONNECT", "*")
	}
	for i, version := range rule.APIVersions {
		p.item("apiVersions", i).require(version != "")
	}
	for i, resource := range rule.Resources {
		p.item("resources", i).require(resource != "")
	}
}

func checkWildcardList[T ~string](p place, items []T) {
	if p.require(len(items) > 0) && len(items) > 1 && slices.Contains(items, "*") {
		p.fail(`cannot hold anything besides "*"`)
	}
}

func checkClientConfig(p place, config admissionv1.WebhookClientConfig) {
	p.exactlyOne(config)
	if config.URL != nil && !isWebhookURL(*config.URL) {
		p.child("url").fail("must be an https URL with no user, query or fragment")
	}
	if config.Service == nil {
		return
	}
	checkServiceRef(p.child("service"), config.Service.Namespace, config.Service.Name, config.Service.Port)
	if path := config.Service.Path; path != nil && !isWebhookPath(*path) {
		p.child("service", "path").
			fail(`must start with "/" and hold only lower-case letters, digits, '-' and '.' between slashes`)
	}
}

func isWebhookURL(text string) bool {
	address, err := url.Parse(text)
	if err != nil || address.Scheme != "https" || address.Host == "" {
		return false
	}
	return address.User == nil && address.RawQuery == "" && address.Fragment == ""
}

func isWebhookPath(path string) bool {
	if path == "" || path == "/" {
		return true
	}
	steps, isAbsolute := strings.CutPrefix(strings.TrimSuffix(path, "/"), "/")
	isInvalid := func(step string) bool { return !dnsName.allows(step) }
	return isAbsolute && !slices.ContainsFunc(strings.Split(steps, "/"), isInvalid)
}

func checkServiceRef(p place, namespace, name string, port *int32) {
	p.child("namespace").require(namespace != "")
	p.child("name").require(name != "")
	between(p.child("port"), port, 1, 65535)
}

// apiService stands in for a type whose module would bring a whole API server with it.
type apiService struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Service *struct {
			Namespace string `json:"namespace"`
			Name      string `json:"name"`
			Port      *int32 `json:"port"`
		} `json:"service"`
		Group                 string `json:"group"`
		Version               string `json:"version"`
		InsecureSkipTLSVerify bool   `json:"insecureSkipTLSVerify"`
		CABundle              []byte `json:"caBundle"`
		GroupPriorityMinimum  int32  `json:"groupPriorityMinimum"`
		VersionPriority       int32  `json:"versionPriority"`
	} `json:"spec"`
	Status runtime.RawExtension `json:"status"`
}

func checkAPIService(root place, api *apiService) {
	p := root.child("spec")
	spec := api.Spec
	p.child("group").optional(dnsName, spec.Group)
	wantName := spec.Version + "." + spec.Group
	if p.child("version").required(serviceName, spec.Version) && api.Name != wantName {
		root.child("metadata", "name").fail("must be %s, the version and then the group", quote(wantName))
	}
	between(p.child("groupPriorityMinimum"), &spec.GroupPriorityMinimum, 1, 20000)
	between(p.child("versionPriority"), &spec.VersionPriority, 1, 1000)
	if spec.Service == nil {
		p.child("service").require(!spec.InsecureSkipTLSVerify && len(spec.CABundle) == 0)
		return
	}
	checkServiceRef(p.child("service"), spec.Service.Namespace, spec.Service.Name, spec.Service.Port)
	setsBoth := spec.InsecureSkipTLSVerify && len(spec.CABundle) > 0
	p.child("insecureSkipTLSVerify").forbid(setsBoth, "together with caBundle")
}
