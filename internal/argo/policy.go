package argo

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gobwas/glob"
	kjson "sigs.k8s.io/json"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/memo"
)

// Policy is the part of an AppProject's spec that permits and forbids. Its
// methods match exactly as Argo CD 3.5 does, surprises included.
type Policy struct {
	SourceRepos              []string            `json:"sourceRepos"`
	SourceNamespaces         []string            `json:"sourceNamespaces"`
	Destinations             []model.Destination `json:"destinations"`
	ClusterResourceWhitelist []GroupKind         `json:"clusterResourceWhitelist"`
	ClusterResourceBlacklist []GroupKind         `json:"clusterResourceBlacklist"`
	// NamespaceResourceWhitelist allows everything when nil, and nothing when empty.
	NamespaceResourceWhitelist      []GroupKind `json:"namespaceResourceWhitelist"`
	NamespaceResourceBlacklist      []GroupKind `json:"namespaceResourceBlacklist"`
	PermitOnlyProjectScopedClusters bool        `json:"permitOnlyProjectScopedClusters"`

	globs memo.Map[globKey, glob.Glob]
}

// GroupKind is an entry of a resource list. Only the cluster lists heed Name.
type GroupKind struct {
	Group string `json:"group"`
	Kind  string `json:"kind"`
	Name  string `json:"name,omitempty"`
}

// ReadPolicy returns an AppProject's policy. It fails on a field of the wrong type.
func ReadPolicy(project *model.Object) (*Policy, error) {
	var decoded struct {
		Spec Policy `json:"spec"`
	}
	err := kjson.UnmarshalCaseSensitivePreserveInts(project.JSON, &decoded)
	return &decoded.Spec, err
}

type globKey struct {
	pattern      string
	stopsAtSlash bool
}

// match inverts its answer for a pattern that starts with "!".
func (p *Policy) match(pattern, value string, stopsAtSlash bool) bool {
	if pattern == "*" {
		return true
	}
	pattern, inverted := strings.CutPrefix(pattern, "!")
	compiled, err := p.globs.Do(globKey{pattern, stopsAtSlash}, func() (glob.Glob, error) {
		if stopsAtSlash {
			return glob.Compile(pattern, '/')
		}
		return glob.Compile(pattern)
	})
	return (err == nil && MatchGlob(compiled, value)) != inverted
}

// MatchGlob calls compiled.Match. The library panics on some patterns with braces, which then match nothing.
func MatchGlob(compiled glob.Glob, value string) (matches bool) {
	defer func() { _ = recover() }()
	return compiled.Match(value)
}

// IsDeny reports whether a pattern forbids what it matches.
func IsDeny(pattern string) bool { return strings.HasPrefix(pattern, "!") }

var sshLike = regexp.MustCompile(`^(ssh://)?([^/:]*?)@[^@]+$`)

// NormalizeURL returns the form in which Argo CD compares repository URLs.
func NormalizeURL(address string) string {
	address = strings.ToLower(strings.TrimSpace(address))
	if sshLike.MatchString(address) && !strings.HasPrefix(address, "ssh://") {
		address = "ssh://" + strings.Replace(address, ":", "/", 1)
	}
	parsed, err := url.Parse(strings.TrimSuffix(address, ".git"))
	if err != nil {
		return ""
	}
	return strings.TrimPrefix(parsed.String(), "ssh://")
}

// SourceHits reports whether an entry of sourceRepos, without any leading "!", matches
// any of the spellings of a URL.
func (p *Policy) SourceHits(entry string, spellings ...string) bool {
	pattern := NormalizeURL(strings.TrimPrefix(entry, "!"))
	return slices.ContainsFunc(spellings, func(address string) bool {
		if IsDeny(entry) {
			return !p.match("!"+pattern, NormalizeURL(address), true)
		}
		return p.match(pattern, NormalizeURL(address), true)
	})
}

// PermitsSource reports whether a repository may be used.
func (p *Policy) PermitsSource(spellings ...string) bool {
	permitted := false
	for _, entry := range p.SourceRepos {
		hits := p.SourceHits(entry, spellings...)
		if hits && IsDeny(entry) {
			return false
		}
		// In Argo CD, a deny pattern permits every repository that it does not match.
		permitted = permitted || hits || IsDeny(entry)
	}
	return permitted
}

// Spellings returns the forms in which an addon's source may be listed: an
// oci:// repository matches with or without its scheme.
func Spellings(address string) []string {
	if bare, ok := strings.CutPrefix(address, "oci://"); ok {
		return []string{address, bare}
	}
	return []string{address}
}

// PermitsDestination reports whether a namespace of a cluster may be deployed to.
func (p *Policy) PermitsDestination(destination model.Destination) bool {
	permitted := false
	for _, entry := range p.Destinations {
		name := destination.Name != "" && p.match(entry.Name, destination.Name, false)
		server := destination.Server != "" && p.match(entry.Server, destination.Server, false)
		namespace := p.match(entry.Namespace, destination.Namespace, false)
		switch {
		case (name || server) && namespace:
			permitted = true
		case IsDeny(entry.Name) && !name,
			IsDeny(entry.Server) && !server && namespace,
			IsDeny(entry.Namespace) && !namespace && server:
			return false
		}
	}
	return permitted
}

// PermitsResource reports whether the kind lists admit an object.
func (p *Policy) PermitsResource(resource GroupKind, namespaced bool) bool {
	isIn := func(list []GroupKind) bool { return Listed(list, resource, !namespaced) >= 0 }
	if namespaced {
		allowed := p.NamespaceResourceWhitelist == nil || isIn(p.NamespaceResourceWhitelist)
		return allowed && !isIn(p.NamespaceResourceBlacklist)
	}
	return isIn(p.ClusterResourceWhitelist) && !isIn(p.ClusterResourceBlacklist)
}

// Listed returns the index of the first entry that matches a resource, or -1.
func Listed(list []GroupKind, resource GroupKind, byName bool) int {
	return slices.IndexFunc(list, func(entry GroupKind) bool { return entry.matches(resource, byName) })
}

func (entry GroupKind) matches(resource GroupKind, byName bool) bool {
	match := func(pattern, value string) bool {
		matches, _ := path.Match(pattern, value)
		return matches
	}
	if byName && entry.Name != "" && !match(entry.Name, resource.Name) {
		return false
	}
	return match(entry.Kind, resource.Kind) && match(entry.Group, resource.Group)
}

// PermitsAppNamespace reports whether Applications outside Argo CD's own namespace may use the project.
func (p *Policy) PermitsAppNamespace(namespace string) bool {
	return slices.ContainsFunc(p.SourceNamespaces, func(pattern string) bool {
		if len(pattern) > 1 && pattern[0] == '/' && strings.HasSuffix(pattern, "/") {
			// Argo CD's expressions may have look-arounds, which Go cannot compile. Assume that those match.
			matches, err := regexp.MatchString(pattern[1:len(pattern)-1], namespace)
			return matches || err != nil
		}
		return !IsDeny(pattern) && p.match(pattern, namespace, false)
	})
}
