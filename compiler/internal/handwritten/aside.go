package handwritten

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/secret"
	"github.com/garboard/garboard/internal/words"
)

// asideEntry is an entry that nobody applies as it is. It is not checked, and clashes with nothing.
type asideEntry struct {
	*entry
	reason asideReason
	// at is the line that shows the reason, if one does.
	at model.Position
}

func (e asideEntry) isTemplate() bool { return e.reason.rule == ruleid.NotChecked }

// asideReason is shared by the entries that are reported together.
type asideReason struct {
	rule ruleid.ID
	// folder holds them all, and predicate follows their names: for one entry, and for several.
	folder            string
	predicate, plural string
	hint              string
}

// reportAside reports the entries that were set aside, once for each reason, unless a tree deploys them after all.
func (r *reader) reportAside(trees []*appTree) {
	used := usedBy(trees)
	groups := map[asideReason][]asideEntry{}
	for _, each := range slices.Concat(r.neverApplied, r.leftOut, r.remarks) {
		if used[each.name] {
			continue
		}
		if !each.hasVariables {
			r.reportCredential(each.entry)
		}
		if each.isTemplate() || each.holdsArgoObject() {
			groups[each.reason] = append(groups[each.reason], each)
		}
	}
	for group := range maps.Values(groups) {
		report(r.Collector, asideFinding(group), model.Resource{}, nil)
	}
}

func asideFinding(group []asideEntry) *diag.Finding {
	first := group[0]
	finding := &diag.Finding{
		Rule:    first.reason.rule,
		At:      first.position(),
		Message: first.name + " " + first.reason.predicate,
		Hint:    first.reason.hint,
	}
	if len(group) > 1 {
		var names []string
		noun := "files"
		for _, each := range group {
			if each.tool != model.Directory {
				noun = "files or folders"
			}
			names = append(names, strings.TrimPrefix(each.name, first.reason.folder+"/"))
		}
		finding.Message = fmt.Sprintf("%d %s in %s/ %s", len(group), noun, first.reason.folder, first.reason.plural)
		finding.Notes = []model.Note{{Message: "they are " + words.List(names)}}
	}
	return finding
}

// reportCredential warns of a private key or well-known token, which is in git whether or not it is deployed.
func (r *reader) reportCredential(from *entry) {
	for _, resource := range from.resources {
		for _, match := range secret.Credentials(resource.Body()) {
			if match.ByForm && match.Confidence == secret.Certain {
				report(r.Collector, &diag.Finding{
					Rule:     ruleid.PlaintextSecret,
					Severity: model.Warning,
					At:       resource.Origin.At(match.Path...),
					Message:  fmt.Sprintf("%s is not deployed, but holds %s", resource, match.What),
					Hint:     "git keeps it for good: if it is real, change it",
				}, resource, nil)
			}
		}
	}
}

// position returns the line that shows the reason, or else the entry's first object or fault.
func (e asideEntry) position() model.Position {
	switch {
	case e.at.File != "":
		return e.at
	case len(e.resources) > 0:
		return e.resources[0].Origin.Position
	case e.err != nil:
		return diag.All(e.err)[0].At
	}
	return model.Position{File: path.Join(e.name, chartFile), Line: 1}
}

// holdsArgoObject is true too of an entry that could not be read, since only those that mention Argo CD are tried.
func (e *entry) holdsArgoObject() bool {
	return e.err != nil || slices.ContainsFunc(e.resources, func(each model.Resource) bool {
		return isApplicationOrSet(each.Object) || each.Kind == "AppProject"
	})
}

// usedBy returns the files and folders that some trees read.
func usedBy(trees []*appTree) map[string]bool {
	used := map[string]bool{}
	for _, each := range trees {
		for _, node := range each.nodes {
			for _, name := range node.used {
				used[name] = true
			}
		}
	}
	return used
}
