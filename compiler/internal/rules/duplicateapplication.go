package rules

import (
	"cmp"
	"fmt"

	"github.com/garboard/garboard/compiler/model"
)

var duplicateApplication = rule{
	id: "duplicate-application", severity: model.Error, mandatory: true,
	summary: "Two Applications with one name on one hub",
	doc: "They would overwrite each other, and an ApplicationSet skips both. In a fleet the name is `<cluster>-<addon>`, " +
		"so cluster `a` with addon `b-c` clashes with cluster `a-b` and addon `c`; set `application: metadata: name`.",
	run: func(p *Pass) {
		type key struct{ hub, namespace, name string }
		first := map[key]*App{}
		for _, app := range p.Apps {
			id := key{app.Hub, cmp.Or(app.Namespace, "argocd"), app.Name}
			other := first[id]
			if other == nil || app.Name == "" {
				first[id] = app
				continue
			}
			name := model.Path{"metadata", "name"}
			f := finding{path: name, message: fmt.Sprintf("two Applications are named %s", app.Name), hint: "rename one of them"}
			if app.Addon != "" {
				f.message = fmt.Sprintf("the Application of %s is named %s, and so is another on hub %s", app.Addon, app.Name, app.Hub)
				f.hint = `give it a name that differs by cluster: application: metadata: name: "\(cluster.name)-..."`
			}
			switch at := other.Origin.At(name...); {
			case other.Addon != "":
				f.notes = []model.Note{{Message: fmt.Sprintf("the other is %s on %s", other.Addon, other.Cluster), Position: at}}
			case at == app.Origin.At(name...):
				f.hint = "put something in the name that differs for each Application made here"
			default:
				f.notes = []model.Note{{Message: "the other", Position: at}}
			}
			p.reportApp(app, f)
		}
	},
}
