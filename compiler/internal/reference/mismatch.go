package reference

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/garboard/garboard/internal/suggest"
)

// Mismatch is a selection that finds nothing, although something comes close.
type Mismatch struct {
	Near Match
	// Unmet is what the selector asks in vain. It is empty when Near matches, in a namespace that is not searched.
	Unmet labels.Requirements
}

// Mismatch returns what a selection that finds nothing was most likely meant to find.
func (x *Index) Mismatch(entry *Entry, selection Selection) (Mismatch, bool) {
	requirements, _ := selection.Selector.Requirements()
	var best Mismatch
	for _, candidate := range x.selectables {
		if candidate.Kind != selection.Kind {
			continue
		}
		mismatch := Mismatch{Near: candidate}
		for _, requirement := range requirements {
			if !requirement.Matches(candidate.Labels) {
				mismatch.Unmet = append(mismatch.Unmet, requirement)
			}
		}
		isBetter := best.Near.Entry == nil || len(mismatch.Unmet) < len(best.Unmet) ||
			len(mismatch.Unmet) == len(best.Unmet) && candidate.Entry.Name == entry.Name
		if isBetter && x.isClose(entry, selection, mismatch) {
			best = mismatch
		}
	}
	if best.Near.Entry == nil || x.mayBeLabelledElsewhere(entry, selection) {
		return Mismatch{}, false
	}
	lacksLabel := func(unmet labels.Requirement) bool { return !best.Near.Labels.Has(unmet.Key()) }
	if selection.Kind == pod && slices.ContainsFunc(best.Unmet, lacksLabel) {
		return best, !x.mayGainLabels(best.Near.Entry)
	}
	return best, true
}

func (x *Index) isClose(entry *Entry, selection Selection, m Mismatch) bool {
	other := m.Near.Entry
	isOwn := other.Application == entry.Application
	if !selection.reaches(entry.Namespace, other.Namespace) {
		// A monitor often stands apart from what it watches, but a Service in kube-system selects the cluster's own.
		isMonitor := entry.Group() == monitorGroup
		return m.Unmet == nil && (isOwn || isMonitor && entry.Cluster.Complete) && entry.Namespace != "kube-system"
	}
	if m.Near.IsOpen {
		return false
	}
	if len(m.Unmet) == 1 && m.Correction() != (suggest.Correction{}) {
		return true
	}
	if !isOwn {
		return false
	}
	requirements, _ := selection.Selector.Requirements()
	missesOne := len(m.Unmet) == 1 && len(requirements) > 1
	if missesOne && entry.Kind == "NetworkPolicy" && m.Near.Labels.Has(m.Unmet[0].Key()) {
		missesOne = false // charts keep the policy of a component that is off
	}
	isShared := other.Namespace == "kube-system" || selection.Namespaces != nil
	return other.Name == entry.Name || missesOne || !isShared && (x.isOnlyOne(m.Near) || m.hasOtherKey())
}

// hasOtherKey reports whether the one value that a selector lacks stands under another key, as app does for name.
func (m Mismatch) hasOtherKey() bool {
	if len(m.Unmet) != 1 || m.Near.Labels.Has(m.Unmet[0].Key()) {
		return false
	}
	isWanted := func(key string) bool { return slices.Contains(m.Unmet[0].ValuesUnsorted(), m.Near.Labels[key]) }
	return slices.ContainsFunc([]string{"app", "app.kubernetes.io/name", "k8s-app", "name"}, isWanted)
}

// isOnlyOne reports whether an Application has nothing else of a sort to select.
func (x *Index) isOnlyOne(match Match) bool {
	return !slices.ContainsFunc(x.selectables, func(other Match) bool {
		return other != match && other.Kind == match.Kind && other.Entry.Application == match.Entry.Application
	})
}

// Correction returns the label's value, if the selector's first unmet one is a slip for it.
func (m Mismatch) Correction() suggest.Correction {
	meant := m.Near.Labels[m.Unmet[0].Key()]
	for _, written := range m.Unmet[0].ValuesUnsorted() {
		if suggest.IsSlip(written, meant) {
			return suggest.Correction{Written: written, Meant: meant}
		}
	}
	return suggest.Correction{}
}

// MissingPorts returns the ports that a selection expects, and that nothing which it finds has.
func (x *Index) MissingPorts(entry *Entry, selection Selection, selected []Match) []Port {
	var missing []Port
	for _, port := range selection.Ports {
		mayHave := func(each Match) bool { return each.IsOpen || slices.Contains(each.Ports, port.Name) }
		if !slices.ContainsFunc(selected, mayHave) {
			missing = append(missing, port)
		}
	}
	isOwn := selected[0].Entry.Application == entry.Application
	if missing != nil && !isOwn && x.mayBeLabelledElsewhere(entry, selection) {
		return nil
	}
	return missing
}
