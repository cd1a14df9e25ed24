package handwritten

import (
	"slices"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/ruleid"
)

// coverage counts what was found in the trees of the root entries, and what of it was rendered.
func (a *assembly) coverage(trees []*appTree) model.Coverage {
	coverage := model.Coverage{
		Found:       len(a.applications),
		Skipped:     map[model.SkipReason]int{},
		HelmVersion: a.HelmVersion,
	}
	for i, application := range a.applications {
		if application.StandIn && !application.HasStandInCluster {
			coverage.StandInValues++
		}
		reason := a.nodes[i].skipReason()
		if reason == "" {
			coverage.Rendered++
			continue
		}
		coverage.Skipped[reason]++
		if len(application.Resources) > 0 {
			coverage.Partial++
		}
	}
	unread := map[string]bool{}
	unexpanded := map[copyKey]bool{}
	for _, each := range trees {
		if slices.ContainsFunc(diag.All(each.err), hidesApplications) {
			unread[each.name] = true
		}
		for _, n := range each.nodes {
			if n.isSet() && slices.ContainsFunc(diag.All(n.err), hidesApplications) {
				unexpanded[keyOf(n.hostCluster, n.Resource)] = true
			}
		}
	}
	coverage.UnreadRoots = len(unread)
	coverage.UnexpandedSets = len(unexpanded)
	return coverage
}

// hidesApplications reports whether a set or a root with a fault may make more Applications than were found.
func hidesApplications(fault diag.Finding) bool {
	return fault.Rule != ruleid.MissingKeyOption && fault.Severity != model.Warning
}

// skipReason returns why not all of an Application's objects are known, or "" if they are.
func (n *node) skipReason() model.SkipReason {
	var reasons []model.SkipReason
	for _, fault := range diag.All(n.err) {
		reasons = append(reasons, skipReasonOf(fault))
	}
	switch {
	case slices.Contains(reasons, model.SkipFailed):
		return model.SkipFailed
	case n.hasStandInCluster():
		return model.SkipNoCluster
	case len(reasons) > 0:
		return reasons[0]
	}
	return ""
}

func skipReasonOf(fault diag.Finding) model.SkipReason {
	switch {
	case fault.Unavailable():
		return model.SkipUnavailable
	case fault.Cause == model.CausePlugin:
		return model.SkipPlugin
	case fault.Rule == ruleid.NotChecked:
		return model.SkipUnsupported
	}
	return model.SkipFailed
}
