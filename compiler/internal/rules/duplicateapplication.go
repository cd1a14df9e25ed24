package rules

import (
	"cmp"
	"fmt"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/ruleid"
)

var duplicateApplication = rule{
	id:        ruleid.DuplicateApplication,
	severity:  model.Error,
	mandatory: true,
	summary:   "Two Applications with one name on one hub",
	doc: "They would overwrite each other, and an ApplicationSet skips both. " +
		"In a fleet the name is `<cluster>-<addon>`, so cluster `a` with addon `b-c` clashes " +
		"with cluster `a-b` and addon `c`; set `application: metadata: name`.",
	hub: checkApplicationNames,
}

func checkApplicationNames(p hubPass) {
	type key struct{ namespace, name string }
	first := map[key]int{}
	for i, application := range p.Applications {
		id := key{cmp.Or(application.Namespace, argo.DefaultNamespace), application.Name}
		earlier, isTaken := first[id]
		if !isTaken || application.Name == "" {
			first[id] = i
			continue
		}
		other := p.Applications[earlier]
		if !p.isSelected(application.Subject) {
			application, other = other, application
		}
		p.reportOn(application.Subject, sharesName(application, other, p.Name))
	}
}

func sharesName(application, other *deployment.Summary, hub string) finding {
	f := finding{
		path:    model.Path{"metadata", "name"},
		message: sayf("two Applications are named %s", application.Name),
		hint:    "rename one of them",
	}
	if application.Addon != "" {
		f.message = sayf("the Application of %s is named %s, and so is another on hub %s",
			application.Addon, application.Name, hub)
		f.hint = `give it a name that differs by cluster: application: metadata: name: "\(cluster.name)-..."`
	}
	otherAt := other.Subject.Origin.At(f.path...)
	switch {
	case other.Addon != "":
		note := fmt.Sprintf("the other is %s on %s", other.Addon, other.Cluster)
		f.notes = []model.Note{{Message: note, Position: otherAt}}
	case otherAt == application.Subject.Origin.At(f.path...):
		f.hint = "put something in the name that differs for each Application made here"
		first := cmp.Or(other.Address.Name, other.Address.Server)
		second := cmp.Or(application.Address.Name, application.Address.Server)
		if first != second && first != "" && second != "" {
			f.hint = fmt.Sprintf("one is for %s and one for %s, so put the cluster in the name", first, second)
		}
	default:
		f.notes = []model.Note{{Message: "the other", Position: otherAt}}
	}
	return f
}
