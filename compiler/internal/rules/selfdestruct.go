package rules

import (
	"strconv"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/ruleid"
)

var selfDestruct = rule{
	id:       ruleid.SelfDestruct,
	severity: model.Error,
	summary:  "A finalizer on the Application that holds Argo CD",
	doc: "Deleting or renaming that Application would delete the controller halfway through the deletion, " +
		"and leave nothing to finish or undo it. " +
		"garboard leaves the finalizer off the Application that it generates.",
	cluster: checkControllerFinalizers,
}

func checkControllerFinalizers(p clusterPass) {
	for _, application := range p.Applications {
		finalizer := argo.CascadingFinalizer(application.Body())
		if finalizer < 0 || !argo.HoldsController(application.Resources) {
			continue
		}
		f := finding{
			path: model.Path{"metadata", "finalizers", strconv.Itoa(finalizer)},
			message: sayf("%s holds Argo CD itself, so its finalizer would make Argo CD delete its own controller",
				application),
			hint: "remove the finalizer",
		}
		if application.Set != nil {
			f.hint = "give the ApplicationSet  syncPolicy: {preserveResourcesOnDeletion: true}  " +
				"and its template no finalizer"
		}
		p.reportApplication(application, f)
	}
}
