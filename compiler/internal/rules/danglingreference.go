package rules

import (
	"fmt"
	"strings"

	"github.com/garboard/garboard/compiler/internal/reference"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/suggest"
	"github.com/garboard/garboard/internal/words"
)

var danglingReference = rule{
	id:       ruleid.DanglingReference,
	severity: model.Warning,
	summary:  "A name, key, port or selector that finds nothing on its cluster",
	doc: "The API server accepts such an object, and then a pod does not start or a route leads nowhere. " +
		"Much is made outside git, so a missing name is reported only with evidence: a near name, " +
		"the same name in another kind, namespace or cluster, an object of the Application that nothing uses, " +
		"or a closed list of keys or ports. What common operators create counts as present. " +
		"In a fleet, a namespace that nothing creates is reported too. [References](references.md) has the details.",
	cluster: checkReferences,
}

func checkReferences(p clusterPass) {
	if p.Cluster.Described && !p.Cluster.Complete {
		return // the addon that failed may have anything
	}
	references := p.references()
	for _, entry := range references.Entries {
		if !p.owns(entry) {
			continue
		}
		for _, each := range references.Dangling(entry) {
			if p.mayBeFilledIn(each) {
				continue
			}
			if each.Evidence != reference.None {
				p.report(entry.Item, explainDangling(each))
			} else if entry.Cluster.Complete && each.ComparesAcrossClusters() {
				p.noteMissing(each)
			}
		}
		for _, selection := range entry.Selections {
			checkSelection(p, entry, selection)
		}
		for _, probe := range entry.StrayProbes {
			p.report(entry.Item, explainStrayProbe(entry, probe))
		}
		checkGrants(p, entry)
	}
	if p.Cluster.Complete {
		checkNamespacesExist(p)
	}
	if p.Cluster.Complete && p.Neighbours == nil {
		p.checker.noteNames(references)
	}
}

// mayBeFilledIn reports whether Argo CD is told to ignore a missing key, which says that something else writes it.
func (p clusterPass) mayBeFilledIn(d reference.Dangling) bool {
	holder := d.Near.Entry
	if d.Evidence != reference.MissingPart || d.To.PartName() != "key" || !d.Near.IsItself() {
		return false
	}
	return p.Hub.Config.IgnoredIn(holder.Application.Object, holder.Object).MayCover(model.Path{"data", d.Part})
}

// namesNothing says that a reference finds nothing, and what comes of that.
func namesNothing(d reference.Dangling) message {
	where := ""
	if d.To.Namespace != "" {
		where = " in the namespace " + d.To.Namespace
	}
	if d.Effect == reference.Blocked {
		return sayf("%s waits for %s, which nothing creates%s", d.Entry.Item, d.To, where)
	}
	return sayf("%s names %s, which nothing creates%s", d.Entry.Item, d.To, where)
}

func explainDangling(d reference.Dangling) finding {
	if d.Evidence == reference.MissingPart {
		return explainMissingPart(d)
	}
	near := d.Near
	f := finding{message: namesNothing(d), path: d.Path}
	// Each slip has its own line to mend, and a missing object is created once.
	if d.Evidence != reference.Slip && d.Entry.Handwritten && !d.Entry.IsCommitted() {
		f.cause = fmt.Sprint(d.To, " in ", d.To.Namespace)
	}
	if near.IsItself() {
		f.notes = noteOn(near.Entry, near.String(), "metadata", "name")
	} else if near.Entry != nil {
		f.notes = noteOn(near.Entry, fmt.Sprintf("%s, which creates %s", near.Entry, near.ID))
	}
	switch d.Evidence {
	case reference.Slip:
		f.correction = suggest.Correction{Written: d.To.Name, Meant: near.Name}
	case reference.HashSuffix:
		f.hint = fmt.Sprintf("kustomize names it %s, and rewrites only the references that it knows, "+
			"in the same namespace and build; give the generator that namespace, or  disableNameSuffixHash: true",
			near.Name)
	case reference.OtherKind:
		f.hint = fmt.Sprintf("%s is the name of %s; refer to it as that kind", near.Name, words.WithArticle(near.Kind))
		if near.Kind == d.To.Kind {
			f.message = sayf("%s looks for %s in the API group %q, which has no such kind",
				d.Entry.Item, d.To, d.To.Group)
			f.hint = "give the reference  apiVersion: " + near.Entry.APIVersion
		}
	case reference.Maker:
		f.hint = fmt.Sprintf("%s calls its Secret %s, so use that name", near.Entry, near.Name)
	case reference.Reworded:
		f.hint = fmt.Sprintf("did you mean %q?", near.Name)
	case reference.OtherNamespace:
		f.hint = fmt.Sprintf("there is one in the namespace %s; create it in %s too, or move one of the two",
			near.Namespace, d.To.Namespace)
		if d.CanNameNamespace {
			f.hint = fmt.Sprintf("it is in the namespace %s, so give that one in the reference", near.Namespace)
		}
	default:
		f.hint = fmt.Sprintf("did you mean %q, which nothing else uses?", near.Name)
	}
	return f
}

func explainMissingPart(d reference.Dangling) finding {
	noun := d.To.PartName()
	parts := lists.SortedSet(d.Near.Parts)
	f := finding{
		path:    d.PartPath,
		message: sayf("%s asks for the %s %s, which %s does not have", d.Entry.Item, noun, d.Part, d.To),
		hint:    fmt.Sprintf("use one of its %ss: %s", noun, words.List(parts)),
		notes:   noteOn(d.Near.Entry, fmt.Sprintf("%s lists its %ss", d.Near.Entry, noun)),
	}
	if strings.Trim(d.Part, "0123456789") != "" {
		f.correction = suggest.Correct(d.Part, parts)
	}
	return f
}

// checkGrants finds the references of the Gateway API that their target's namespace does not permit.
func checkGrants(p clusterPass, entry *reference.Entry) {
	for _, each := range p.references().Ungranted(entry) {
		p.report(entry.Item, finding{
			path: each.Path,
			message: sayf("%s names %s in the namespace %s, which no ReferenceGrant there permits",
				entry.Item, each.To, each.To.Namespace),
			hint: fmt.Sprintf("add a ReferenceGrant in %s with  from: [{group: %s, kind: %s, namespace: %s}]  "+
				`and  to: [{group: "", kind: %s}]`,
				each.To.Namespace, entry.Group(), entry.Kind, entry.Namespace, each.To.Kind),
		})
	}
	for _, each := range p.references().Unadmitted(entry) {
		parent := p.references().Find(each.To)
		p.report(entry.Item, finding{
			path: each.Path,
			message: sayf("%s names %s, which takes routes only from its own namespace, %s",
				entry.Item, each.To, each.To.Namespace),
			hint:  "give its listener  allowedRoutes: {namespaces: {from: All}}  or a selector for " + entry.Namespace,
			notes: noteOn(parent, "its listeners", "spec", "listeners"),
		})
	}
}

func checkNamespacesExist(p clusterPass) {
	for _, entry := range p.references().FirstInEachNamespace() {
		if !p.owns(entry) || entry.Generated || isInArgoNamespace(entry) {
			continue
		}
		if entry.Namespace == entry.Application.Destination.Namespace {
			continue // it is created, unless the user has turned that off because it exists
		}
		if correction, isMissing := p.references().MissingNamespace(entry); isMissing {
			p.report(entry.Item, finding{
				path:    model.Path{"metadata", "namespace"},
				message: sayf("%s is in the namespace %s, which nothing creates", entry.Item, entry.Namespace),
				hint: fmt.Sprintf("Argo CD creates only the addon's own namespace; "+
					"add a Namespace %s to an addon, or ignore this if the cluster has it already", entry.Namespace),
				correction: correction,
			})
		}
	}
}
