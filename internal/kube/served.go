package kube

import (
	"cmp"
	"slices"
	"strings"
	"sync"
)

// State says whether a release serves an API, or why it does not.
type State int

const (
	// Unknown is an API that no release of Kubernetes has.
	Unknown State = iota
	Available
	Removed
	NotYet
	// OffByDefault is an alpha or beta that a server must be told to serve.
	OffByDefault
)

// Availability says whether one release serves an API.
type Availability struct {
	State State
	// Since is the release that removed the API if it is Removed, and else the one that brought it.
	Since Version
	// Replacement is the apiVersion in which the release does serve the kind, if there is one.
	Replacement string
}

type groupKind struct{ group, kind string }

var kindIndex = sync.OnceValue(func() map[groupKind]builtinKind {
	index := map[groupKind]builtinKind{}
	for group, kinds := range builtinKinds() {
		for _, kind := range kinds {
			index[groupKind{group, kind.kind}] = kind
		}
	}
	return index
})

var apisByMinor = sync.OnceValue(func() (apis [newestMinor + 1]func() []string) {
	for minor := range apis {
		apis[minor] = sync.OnceValue(func() []string { return listAPIs(minor) })
	}
	return apis
})

// BuiltinAPIs returns what a default API server serves, sorted, each as
// "group/version" and as "group/version/Kind". An unknown version, or one
// newer than garboard, counts as the newest. Callers share the result.
func BuiltinAPIs(v Version) []string { return apisByMinor()[max(v.tableMinor(), oldestMinor)]() }

func listAPIs(minor int) []string {
	var apis []string
	for key, kind := range kindIndex() {
		for _, life := range kind.versions {
			if life.state(minor) == Available {
				apiVersion := life.apiVersion(key.group)
				apis = append(apis, apiVersion, apiVersion+"/"+kind.kind)
			}
		}
	}
	slices.Sort(apis)
	return slices.Clip(slices.Compact(apis))
}

// Builtin reports whether any release of Kubernetes has a kind, and its scope.
func Builtin(group, kind string) (namespaced, ok bool) {
	known, ok := kindIndex()[groupKind{group, kind}]
	return known.namespaced, ok
}

// Plural returns the resource name of a built-in kind, as RBAC rules spell it.
func Plural(group, kind string) (string, bool) {
	known, ok := kindIndex()[groupKind{group, kind}]
	return known.plural, ok
}

// BuiltinGroup reports whether any release of Kubernetes has a kind in an API group.
func BuiltinGroup(group string) bool { return builtinGroups()[group] }

var builtinGroups = sync.OnceValue(func() map[string]bool {
	groups := map[string]bool{}
	for key := range kindIndex() {
		groups[key.group] = true
	}
	return groups
})

// BuiltinNamespace reports whether every cluster has a namespace from the start.
func BuiltinNamespace(name string) bool {
	return name == "default" || name == "kube-system" || name == "kube-public" || name == "kube-node-lease"
}

// Served says whether a release serves a built-in kind in an apiVersion. If the
// release is not known, what any release has is Available. A built-in kind in
// a version that it never had is Unknown, with a Replacement.
func Served(v Version, apiVersion, kind string) Availability {
	group, _, hasGroup := strings.Cut(apiVersion, "/")
	if !hasGroup {
		group = ""
	}
	var found Availability
	known := kindIndex()[groupKind{group, kind}]
	for _, life := range known.versions {
		if life.apiVersion(group) != apiVersion {
			continue
		}
		found = Availability{State: life.state(v.tableMinor()), Since: Version{Major: 1, Minor: life.introduced}}
		switch {
		case v == Version{} || found.State == Available:
			return Availability{State: Available, Since: found.Since}
		case found.State == Removed:
			found.Since.Minor = life.removed
		}
	}
	found.Replacement = preferredVersion(group, kind, v.tableMinor())
	// The kinds of "extensions" moved to other groups.
	if group == "extensions" {
		for _, newGroup := range []string{"apps", "networking.k8s.io", "policy"} {
			found.Replacement = cmp.Or(found.Replacement, preferredVersion(newGroup, kind, v.tableMinor()))
		}
	}
	return found
}

// tableMinor returns the release of the table of kinds that describes v.
func (v Version) tableMinor() int {
	if v.Before(newestMinor) {
		return v.Minor
	}
	return newestMinor
}

func (l lifetime) state(minor int) State {
	switch {
	case minor < l.introduced:
		return NotYet
	case l.removed != 0 && minor >= l.removed:
		return Removed
	case l.optIn:
		return OffByDefault
	}
	return Available
}

func (l lifetime) apiVersion(group string) string {
	if group == "" {
		return l.version
	}
	return group + "/" + l.version
}

// preferredVersion returns the newest apiVersion in which a release serves a kind, or "".
func preferredVersion(group, kind string, minor int) string {
	for _, life := range kindIndex()[groupKind{group, kind}].versions {
		if life.state(minor) == Available {
			return life.apiVersion(group)
		}
	}
	return ""
}
