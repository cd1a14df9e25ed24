package earlier

import (
	"cmp"
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/diff"
)

// notRendered returns what the change may reach, but is not wholly known on both sides.
func notRendered(before, after *side) []diff.NotRendered {
	var list []diff.NotRendered
	for _, d := range slices.Concat(after.all, before.all) {
		was, is := before.byKey[d.key], after.byKey[d.key]
		if d != cmp.Or(is, was) || !mayDiffer(was, is) {
			continue
		}
		entry := diff.NotRendered{Addon: cmp.Or(d.place.Addon, d.Root), Clusters: []string{d.place.Cluster}}
		switch {
		case failureOf(was) != "" && failureOf(is) != "":
			entry.Side = "both"
		case failureOf(was) != "":
			entry.Side = "before"
		case failureOf(is) != "":
			entry.Side = "after"
		default:
			continue
		}
		entry.Reason = cmp.Or(failureOf(is), failureOf(was))

		i := slices.IndexFunc(list, func(other diff.NotRendered) bool {
			return other.Addon == entry.Addon && other.Side == entry.Side && other.Reason == entry.Reason
		})
		if i < 0 {
			list = append(list, entry)
		} else {
			list[i].Clusters = slices.Sorted(slices.Values(append(list[i].Clusters, d.place.Cluster)))
		}
	}
	slices.SortStableFunc(list, func(a, b diff.NotRendered) int { return cmp.Compare(a.Addon, b.Addon) })
	return list
}

func failureOf(d *deployer) string {
	if d == nil {
		return ""
	}
	return d.Failure
}

func mayDiffer(was, is *deployer) bool {
	if was == nil || is == nil || was.Reached || is.Reached || was.Failure != is.Failure {
		return true
	}
	return !was.isRoot() && !hasSameSpec(was, is)
}

// fillFrom takes what could not be rendered to be as the other side has it, so that it is not shown as added or
// removed. Where both sides have the same fault, the same part is missing, and the rest can be compared.
func (s *side) fillFrom(other *side) {
	children := other.children()
	var adopt func(parent key)
	adopt = func(parent key) {
		for _, child := range children[parent] {
			if own := s.byKey[child.key]; own == nil || own.parent != parent && s.isLoose(own) {
				s.put(new(*child))
				adopt(child.key)
			}
		}
	}
	for _, d := range slices.Clone(s.all) {
		twin := other.byKey[d.key]
		if twin == nil || d.Failure == "" || d.Failure == twin.Failure {
			continue
		}
		filled := *d.Deployer
		filled.Objects = slices.Concat(d.Objects, missingFrom(d.Objects, twin.Objects, identityOf))
		d.Deployer = &filled
		adopt(d.key)
	}
}

// isLoose reports whether nothing deploys a manifest. That befalls the parts of a kustomization that fails to build.
func (s *side) isLoose(d *deployer) bool { return len(s.ancestors(d)) == 0 }

func identityOf(object *model.Object) [3]string {
	return [3]string{object.Group(), object.Namespace, object.String()}
}
