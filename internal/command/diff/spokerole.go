package diff

import (
	"fmt"
	"slices"

	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/words"
)

const rbacGroup = "rbac.authorization.k8s.io"

// right is one thing that the role which bootstrap makes on a spoke has only if the cluster's addons need it.
type right struct {
	// group and kind are those of an object to write or, with role, those of a role to bind.
	group, kind, role string
	// createsNamespaces is the right that CreateNamespace=true needs.
	createsNamespaces bool
}

func (r right) String() string {
	switch {
	case r.createsNamespaces:
		return "the right to create Namespaces"
	case r.role != "":
		return "the right to bind " + r.kind + "/" + r.role
	case r.group == "":
		return r.kind
	}
	return r.group + "/" + r.kind
}

// rightsFor returns what Argo CD needs on a cluster because of one file.
func rightsFor(file *hydrated.File) []right {
	if file.Level != hydrated.InAddon {
		options := manifest.Strings(file.Body, "spec", "syncPolicy", "syncOptions")
		if file.Generated && file.Place.Addon != "" && slices.Contains(options, "CreateNamespace=true") {
			return []right{{createsNamespaces: true}}
		}
		return nil
	}
	if !argo.PhasesOf(file.Header).Applied() {
		return nil
	}
	rights := []right{{group: file.Group, kind: file.Kind}}
	if file.Is(rbacGroup, "RoleBinding", "ClusterRoleBinding") {
		bound := right{group: rbacGroup, kind: file.Text("roleRef", "kind"), role: file.Text("roleRef", "name")}
		rights = append(rights, bound)
	}
	return rights
}

// publishedNeeds reports whether what is published to a cluster needs a right already.
func (c *comparison) publishedNeeds(cluster string, r right) bool {
	needs := func(file *hydrated.File) bool { return slices.Contains(rightsFor(file), r) }
	anyOfKind := func(group, kind string, test func(*hydrated.File) bool) bool {
		for file := range c.before.OfKind(cluster, group, kind) {
			if test(file) {
				return true
			}
		}
		return false
	}
	switch {
	case r.createsNamespaces:
		return c.publishedNeeds(cluster, right{kind: "Namespace"}) ||
			c.before.Any(hydrated.Place{Cluster: cluster}.Folder(), needs)
	case r.role != "":
		return anyOfKind(rbacGroup, "RoleBinding", needs) || anyOfKind(rbacGroup, "ClusterRoleBinding", needs)
	}
	return anyOfKind(r.group, r.kind, needs)
}

// missingSpokeRights announces, once for each addon, the rights that a spoke has not needed so far.
func (c *comparison) missingSpokeRights() []hazard {
	type need struct {
		cluster string
		right
	}
	alreadyNeeded := map[need]bool{}
	var missing lists.Groups[hydrated.Place, right]
	firstFile := map[hydrated.Place]*hydrated.File{}
	for _, p := range c.pairs {
		if p.After == nil || !c.isPublishedSpoke(p.place().Cluster) {
			continue
		}
		for _, r := range rightsFor(p.After) {
			key := need{p.place().Cluster, r}
			if _, known := alreadyNeeded[key]; !known {
				inOldVersion := p.Before != nil && slices.Contains(rightsFor(p.Before), r)
				alreadyNeeded[key] = inOldVersion || c.publishedNeeds(key.cluster, r)
			}
			if alreadyNeeded[key] {
				continue
			}
			missing.Add(p.place(), r)
			if firstFile[p.place()] == nil {
				firstFile[p.place()] = p.After
			}
		}
	}

	var hazards []hazard
	for addon, rights := range missing.All {
		var names []string
		for _, r := range rights {
			names = append(names, r.String())
		}
		hazards = append(hazards, c.warning(SpokeRole, firstFile[addon],
			fmt.Sprintf("addon %s needs what the role that bootstrap made for Argo CD lacks: %s",
				addon.Addon, words.List(lists.SortedSet(names))),
			"before you publish, run the script of `garboard bootstrap <cluster>` again",
		))
	}
	return hazards
}

// isPublishedSpoke is false for a new cluster, which is yet to be bootstrapped, and for a hub.
func (c *comparison) isPublishedSpoke(cluster string) bool {
	hub := c.before.Hub(cluster)
	return !c.before.IsHandWritten() && hub != "" && hub != cluster && c.after.Hub(cluster) != cluster
}
