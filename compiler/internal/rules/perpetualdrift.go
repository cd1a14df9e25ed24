package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/words"
)

var perpetualDrift = rule{
	id:       ruleid.PerpetualDrift,
	severity: model.Warning,
	summary:  "What Argo CD would show as OutOfSync for ever, or undo again and again",
	doc: "It finds a field that a controller overwrites (`replicas` under an autoscaler, an injected `caBundle`, " +
		"the rules of an aggregated role), one that the API server drops (`preserveUnknownFields: false`), " +
		"a default that it adds to an atomic list under server-side apply, and a Job that deletes itself. " +
		"It heeds `ignoreDifferences` and server-side diff, on the Application and in the hub's settings. " +
		"The hint is the entry to paste.",
	cluster: checkDrift,
}

// driftCause is what keeps the cluster's copy of an object from matching git.
type driftCause int

const (
	// overwritten means that a controller changes the field, which every strategy shows.
	overwritten driftCause = iota
	// filled means that a controller sets a field which is empty in git. Only three-way diff would empty it again.
	filled
	// dropped means that the API server does not store the field, as server-side diff knows.
	dropped
	// defaulted means that the API server adds the field to a list that only structured merge compares whole.
	defaulted
	// deleted means that the whole object goes.
	deleted
)

// drift is a field that will differ.
type drift struct {
	cause driftCause
	path  model.Path
	// what follows the object's name in the message.
	what string
	// remedy is a change to the object, which the hint offers first.
	remedy string
	// pattern is set when the field may be ignored in every object of the kind, as manifest.Matches takes it.
	pattern string
	// by is the object that causes it, if one does.
	by *deployment.Item
}

// driftGroup is the objects of one Application that drift alike, and that one entry mends.
type driftGroup struct {
	application *deployment.Application
	hint        string
	drift       drift
	items       []deployment.Item
}

func checkDrift(p clusterPass) {
	var groups []*driftGroup
	add := func(item deployment.Item, d drift) {
		if !p.showsDrift(item, d) || p.ignores(item.Subject()) {
			return
		}
		hint := remedyFor(item, d)
		i := slices.IndexFunc(groups, func(group *driftGroup) bool {
			return d.pattern != "" && group.application == item.Application && group.hint == hint
		})
		if i < 0 {
			groups = append(groups, &driftGroup{item.Application, hint, d, []deployment.Item{item}})
		} else {
			groups[i].items = append(groups[i].items, item)
		}
	}
	for _, item := range p.Items {
		if !item.IsTracked() || item.Generated {
			continue
		}
		for _, d := range slices.Concat(p.driftingFields(item), p.defaultedFields(item), p.aggregatedRules(item)) {
			add(item, d)
		}
		if target, d, isScaled := p.scaledReplicas(item); isScaled {
			add(target, d)
		}
	}
	for _, group := range groups {
		p.report(group.items[0], group.finding())
	}
}

// showsDrift reports whether Argo CD, as the Application and the hub set it up, sees a difference.
func (p clusterPass) showsDrift(item deployment.Item, d drift) bool {
	settings := p.Hub.Config
	if !item.IsTracked() || p.exclusionOf(item).Cause != argo.NotExcluded {
		return false
	}
	if d.cause == deleted {
		return true
	}
	strategy := settings.DiffStrategy(item.Application.Object, item.Object)
	ignored := settings.IgnoredIn(item.Application.Object, item.Object)
	switch {
	case settings.Unreadable || ignored.MayCover(d.path):
		return false
	case d.cause == dropped:
		getsLabel := d.pattern == "metadata.labels" && settings.LabelsObject(item.Object)
		return strategy != argo.ServerSideDiff && !getsLabel
	case d.cause == defaulted:
		return strategy == argo.StructuredMergeDiff
	case d.cause == filled && strategy != argo.ThreeWayDiff:
		return false
	}
	return !ignored.TrustsManagers()
}

func (g *driftGroup) finding() finding {
	first := g.items[0]
	consequence := "so Argo CD shows it as OutOfSync for ever"
	if manifest.Get(g.application.Body(), "spec", "syncPolicy", "automated", "selfHeal") == true {
		switch g.drift.cause {
		case overwritten, filled:
			consequence = "so self-heal puts it back again and again"
		case deleted:
			consequence = "so self-heal runs it again for ever"
		}
	}
	f := finding{path: g.drift.path, message: sayf("%s %s, %s", first, g.drift.what, consequence), hint: g.hint}
	if by := g.drift.by; by != nil {
		f.notes = noteAt(*by, by.String())
	}
	var others []string
	for _, item := range g.items {
		if item.Object != first.Object {
			others = append(others, item.String())
		}
	}
	if len(others) > 0 {
		f.notes = append(f.notes, model.Note{Message: "the same for " + words.List(slices.Compact(others))})
	}
	return f
}

// remedyFor gives the remedy in the object, and then the text to paste into its Application.
func remedyFor(item deployment.Item, d drift) string {
	if d.cause == deleted {
		return d.remedy
	}
	application := item.Application
	var additions []string
	if d.cause == defaulted {
		additions = append(additions, addServerSideDiff(application))
	} else {
		additions = append(additions, addToList(application, ignoreEntry(item, d), "ignoreDifferences"))
	}
	// Without this option, every sync would still write the value from git.
	const respect = "RespectIgnoreDifferences=true"
	isContested := d.cause == overwritten || d.cause == filled
	if isContested && !slices.Contains(argo.SyncOptions(application.Object), respect) {
		additions = append(additions, addToList(application, `"`+respect+`"`, "syncPolicy", "syncOptions"))
	}
	return fmt.Sprintf("%s, or give %s  %s", d.remedy, editedIn(application), strings.Join(additions, "  and  "))
}

// ignoreEntry returns an entry of ignoreDifferences, in a form that is both CUE and YAML.
func ignoreEntry(item deployment.Item, d drift) string {
	entry := fmt.Sprintf("group: %q, kind: %q", item.Group(), item.Kind)
	if d.pattern == "" {
		entry += fmt.Sprintf(", name: %q", item.Name)
	}
	if strings.Contains(d.pattern, "*") {
		return fmt.Sprintf("{%s, jqPathExpressions: [%q]}", entry, "."+strings.ReplaceAll(d.pattern, ".*", "[]?"))
	}
	return fmt.Sprintf("{%s, jsonPointers: [%q]}", entry, argo.JSONPointer(d.path))
}

// editedIn names what the user edits to change an Application.
func editedIn(application *deployment.Application) string {
	switch {
	case application.Committed:
		return "the addon"
	case application.Set != nil:
		return "the template of ApplicationSet " + application.Set.Name
	}
	return application.String()
}

// addToList returns the text that adds an item to a list in an Application's spec.
func addToList(application *deployment.Application, item string, list ...string) string {
	if application.Committed {
		return fmt.Sprintf("application: spec: %s: [%s]", strings.Join(list, ": "), item)
	}
	return fmt.Sprintf("spec.%s: [%s]", strings.Join(list, "."), item)
}

func addServerSideDiff(application *deployment.Application) string {
	if application.Committed {
		return `application: metadata: annotations: "` + argo.CompareOptionsAnnotation + `": "ServerSideDiff=true"`
	}
	return "metadata.annotations: {" + argo.CompareOptionsAnnotation + ": ServerSideDiff=true}"
}
