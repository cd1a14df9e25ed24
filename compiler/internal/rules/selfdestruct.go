package rules

import (
	"fmt"
	"strconv"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
)

var selfDestruct = rule{
	id: "self-destruct", severity: model.Error,
	summary: "A finalizer on the Application that holds Argo CD",
	doc: "Deleting or renaming that Application would delete the controller halfway through the deletion, and leave nothing to finish or undo it. " +
		"garboard leaves the finalizer off the Application that it generates.",
	run: func(p *Pass) {
		for _, app := range p.Apps {
			if i := argo.CascadingFinalizer(app.Body()); i >= 0 && argo.HoldsController(app.Resources) {
				hint := "remove the finalizer"
				if app.Set != nil {
					hint = "give the ApplicationSet  syncPolicy: {preserveResourcesOnDeletion: true}  and its template no finalizer"
				}
				p.reportApp(app, finding{
					path: model.Path{"metadata", "finalizers", strconv.Itoa(i)}, hint: hint,
					message: fmt.Sprintf("%s holds Argo CD itself, so its finalizer would make Argo CD delete its own controller", app.title()),
				})
			}
		}
	},
}
