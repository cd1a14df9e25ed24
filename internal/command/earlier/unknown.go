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
		entry.Reason = cmp.Or(failureOf(is), failureOf(was))
		switch {
		case is == nil && after.mayStillMake(was):
			entry.Side = "after"
			entry.Reason = "it was made for a stand-in cluster, and only --clusters can tell whether it still is"
		case failureOf(was) != "" && failureOf(is) != "":
			entry.Side = "both"
		case failureOf(was) != "":
			entry.Side = "before"
		case failureOf(is) != "":
			entry.Side = "after"
		default:
			continue
		}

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

// mayStillMake reports whether a side has the ApplicationSet that made a stand-in on the other side.
func (s *side) mayStillMake(d *deployer) bool {
	return isForStandIn(d.Deployer) && s.byKey[d.parent] != nil
}

// keepStandIns takes over those of the earlier side's stand-ins whose ApplicationSet stays. None is known to go.
func (s *side) keepStandIns(earlier *side) {
	children := earlier.children()
	for _, d := range earlier.all {
		if s.byKey[d.key] == nil && s.mayStillMake(d) {
			s.adopt(d, children)
		}
	}
}

// adopt takes over a deployer of the other side, with all that it leads to, unless this side deploys it otherwise.
func (s *side) adopt(d *deployer, children map[key][]*deployer) {
	if own := s.byKey[d.key]; own != nil && (own.parent == d.parent || !s.isLoose(own)) {
		return
	}
	s.put(new(*d))
	for _, child := range children[d.key] {
		s.adopt(child, children)
	}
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
	for _, d := range slices.Clone(s.all) {
		twin := other.byKey[d.key]
		if twin == nil || d.Failure == "" || d.Failure == twin.Failure {
			continue
		}
		filled := *d.Deployer
		filled.Objects = slices.Concat(d.Objects, missingFrom(d.Objects, twin.Objects, identityOf))
		d.Deployer = &filled
		for _, child := range children[d.key] {
			s.adopt(child, children)
		}
	}
}

// isLoose reports whether nothing deploys a manifest. That befalls the parts of a kustomization that fails to build.
func (s *side) isLoose(d *deployer) bool { return len(s.ancestors(d)) == 0 }

func identityOf(object *model.Object) [3]string {
	return [3]string{object.Group(), object.Namespace, object.String()}
}
