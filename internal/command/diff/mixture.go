package diff

import (
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/ruleid"
)

// fault identifies a rule's finding on one cluster.
type fault struct{ rule, addon, object, message string }

func faultOf(finding model.Diagnostic) fault {
	return fault{finding.Rule, finding.Addon, finding.Object, finding.Message}
}

// checkRules applies the compiler's rules to the cluster as the branch will hold it. A finding that the cluster has
// today is not the split's doing, and neither is one that the compile has seen in what moves.
func (s *split) checkRules() {
	if s.compiled.CheckCluster == nil {
		return
	}
	findings := s.findingsIn(s.next, "", nil)
	if len(findings) == 0 {
		return
	}

	known := map[fault]bool{}
	for _, finding := range s.findingsIn(s.published, "", nil) {
		known[faultOf(finding)] = true
	}
	// The compile cannot tell which kinds are missing from a cluster of which an addon has an error.
	sawAllKinds := !slices.ContainsFunc(s.staying, func(addon string) bool { return s.hasFailed(s.place(addon)) })
	for _, finding := range s.findingsIn(s.desired, "", nil) {
		if s.moves(s.place(finding.Addon)) && (sawAllKinds || finding.Rule != ruleid.MissingCRD.String()) {
			known[faultOf(finding)] = true
		}
	}

	for _, finding := range findings {
		if !known[faultOf(finding)] {
			s.reportFinding(finding)
		}
	}
}

// findingsIn checks the cluster as a tree has it, except that one addon, if it is named, is as another tree has it.
func (s *split) findingsIn(base *hydrated.Tree, swapped string, other *hydrated.Tree) []model.Diagnostic {
	key := mixture{base, other, swapped}
	if findings, isChecked := s.checked[key]; isChecked {
		return findings
	}
	var addons []*model.Application
	for _, place := range s.placesOf(s.cluster)[1:] {
		from := base
		if place.Addon == swapped {
			from = other
		}
		if addon := from.Addon(place); addon != nil {
			addons = append(addons, addon)
		}
	}
	s.checked[key] = s.compiled.CheckCluster(s.cluster, addons)
	return s.checked[key]
}

// mixture holds the arguments of findingsIn.
type mixture struct {
	base, other *hydrated.Tree
	swapped     string
}

func (s *split) reportFinding(finding model.Diagnostic) {
	moving, staying := finding.Addon, finding.Addon
	if slices.Contains(s.staying, finding.Addon) {
		moving = s.causeOf(finding, s.moving, s.published)
	} else {
		staying = s.causeOf(finding, s.staying, s.desired)
	}
	if finding.Severity == model.Error {
		s.refuse(moving, staying, finding.Message)
	} else {
		s.warn(ruleid.ID(finding.Rule), moving, staying, finding.Message)
	}
}

// causeOf returns the addon that would end a finding if it were as another tree has it.
// Where no one addon would, it is the first that differs.
func (s *split) causeOf(finding model.Diagnostic, addons []string, other *hydrated.Tree) string {
	differing := slices.DeleteFunc(slices.Clone(addons), func(addon string) bool {
		folder := s.place(addon).Folder()
		return s.next.Entry(folder).Hash == other.Entry(folder).Hash
	})
	isSame := func(each model.Diagnostic) bool { return faultOf(each) == faultOf(finding) }
	for _, addon := range differing {
		if !slices.ContainsFunc(s.findingsIn(s.next, addon, other), isSame) {
			return addon
		}
	}
	return slices.Concat(differing, addons)[0]
}
