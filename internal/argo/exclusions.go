package argo

import (
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/garboard/garboard/compiler/model"
)

// ResourceFilter is one copy of resource.exclusions and resource.inclusions.
type ResourceFilter struct {
	exclusions, inclusions filterList
}

type filterList struct {
	entries []filteredResource
	origin  model.Origin
	path    model.Path
}

// filteredResource is an entry of either list. A field that is empty matches everything.
type filteredResource struct {
	APIGroups []string `json:"apiGroups"`
	Kinds     []string `json:"kinds"`
	Clusters  []string `json:"clusters"`
}

// coreExclusions are in Argo CD's code, and no setting lifts them.
var coreExclusions = []filteredResource{
	{APIGroups: []string{"events.k8s.io", "metrics.k8s.io"}},
	{APIGroups: []string{""}, Kinds: []string{"Event"}},
	{APIGroups: []string{"coordination.k8s.io"}, Kinds: []string{"Lease"}},
}

// stockExclusions are those in the argocd-cm that Argo CD has come with since 3.0.
var stockExclusions = []filteredResource{
	{APIGroups: []string{"", "discovery.k8s.io"}, Kinds: []string{"Endpoints", "EndpointSlice"}},
	{APIGroups: []string{"certificates.k8s.io"}, Kinds: []string{"CertificateSigningRequest"}},
	{APIGroups: []string{"cert-manager.io"}, Kinds: []string{"CertificateRequest"}},
	{APIGroups: []string{"cilium.io"}, Kinds: []string{"CiliumIdentity", "CiliumEndpoint", "CiliumEndpointSlice"}},
	{
		APIGroups: []string{"kyverno.io", "reports.kyverno.io", "wgpolicyk8s.io"},
		Kinds: []string{
			"PolicyReport", "ClusterPolicyReport", "EphemeralReport", "ClusterEphemeralReport", "AdmissionReport",
			"ClusterAdmissionReport", "BackgroundScanReport", "ClusterBackgroundScanReport", "UpdateRequest",
		},
	},
}

func (s *Settings) readFilter(data map[string]string, excludes, includes string, origin model.Origin, path model.Path) {
	read := func(key string) filterList {
		list := filterList{origin: origin, path: append(slices.Clip(path), key)}
		if yaml.Unmarshal([]byte(data[key]), &list.entries) != nil {
			list.entries = nil
		}
		return list
	}
	_, hasExclusions := data[excludes]
	_, hasInclusions := data[includes]
	if hasExclusions || hasInclusions {
		s.Filters = append(s.Filters, ResourceFilter{read(excludes), read(includes)})
	}
}

// ExclusionCause says what makes Argo CD pass over a kind.
type ExclusionCause int

// The causes. NotExcluded is the zero value.
const (
	NotExcluded ExclusionCause = iota
	AlwaysExcluded
	ExcludedByDefault
	InExclusions
	NotInInclusions
)

// Exclusion is why Argo CD never applies an object.
type Exclusion struct {
	Cause ExclusionCause
	// Origin and Path locate the list that says so, if the input has it.
	Origin model.Origin
	Path   model.Path
}

// ExclusionOf says whether Argo CD passes over an object on the cluster at a server, which may be unknown.
// Where copies of the settings disagree, it does not.
func (s *Settings) ExclusionOf(object *model.Object, server string) Exclusion {
	matches := func(entry filteredResource) bool { return entry.matchesKind(object) }
	hasStockSettings := !s.Found && !s.Unreadable && s.version.IsKnown() && !s.version.IsBefore(StockExclusionsSince)
	switch {
	case slices.ContainsFunc(coreExclusions, matches):
		return Exclusion{Cause: AlwaysExcluded}
	case hasStockSettings && slices.ContainsFunc(stockExclusions, matches):
		return Exclusion{Cause: ExcludedByDefault}
	}
	var exclusion Exclusion
	for _, filter := range s.Filters {
		exclusion = filter.exclusionOf(object, server)
		if exclusion.Cause == NotExcluded {
			break
		}
	}
	return exclusion
}

func (f ResourceFilter) exclusionOf(object *model.Object, server string) Exclusion {
	isHere := func(entry filteredResource) bool { return entry.matchesServer(server) }
	excludes := func(entry filteredResource) bool { return entry.matchesKind(object) && isHere(entry) }
	mayInclude := func(entry filteredResource) bool {
		return entry.matchesKind(object) && (server == "" || isHere(entry))
	}
	switch {
	case slices.ContainsFunc(f.exclusions.entries, excludes):
		return Exclusion{InExclusions, f.exclusions.origin, f.exclusions.path}
	case slices.ContainsFunc(f.inclusions.entries, isHere) && !slices.ContainsFunc(f.inclusions.entries, mayInclude):
		return Exclusion{NotInInclusions, f.inclusions.origin, f.inclusions.path}
	}
	return Exclusion{}
}

func (r filteredResource) matchesKind(object *model.Object) bool {
	hasKind := len(r.Kinds) == 0 || containsAny(r.Kinds, object.Kind, "*")
	return hasKind && matchesAnyGlob(r.APIGroups, object.Group())
}

func (r filteredResource) matchesServer(server string) bool {
	return matchesAnyGlob(r.Clusters, server)
}

func matchesAnyGlob(patterns []string, value string) bool {
	return len(patterns) == 0 ||
		slices.ContainsFunc(patterns, func(pattern string) bool { return matchesGlob(pattern, value) })
}
