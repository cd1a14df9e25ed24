package rules

import (
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/manifest"
)

// This file holds the part of sync-option about objects that cannot be replaced.

// irreplaceable lists the kinds in which the cluster sets a field of the spec that then cannot change.
var irreplaceable = map[kube.GroupKind]struct{ field, hint string }{
	{Group: "batch", Kind: "Job"}: {
		"selector",
		"to run it anew at every sync, annotate it  " + argo.OptionsAnnotation + ": Force=true,Replace=true",
	},
	{Kind: "Pod"}: {
		"nodeName",
		"to make it anew at every sync, annotate it  " + argo.OptionsAnnotation + ": Force=true,Replace=true",
	},
	{Kind: "PersistentVolumeClaim"}: {
		"volumeName",
		"set Replace=true only on the objects that need it; for large ones, use ServerSideApply=true",
	},
}

func checkReplace(p clusterPass) {
	for _, item := range p.Items {
		fixed, hasFixedField := irreplaceable[kube.KindOf(item.Object)]
		if !hasFixedField || !item.IsTracked() {
			continue
		}
		application := item.Application.Object
		if !argo.HasOption(application, item.Object, "Replace=true") || argo.IsRecreated(application, item.Object) {
			continue
		}
		spec := manifest.Map(item.Body(), "spec")
		if spec[fixed.field] != nil || spec["ttlSecondsAfterFinished"] != nil {
			continue
		}
		p.report(item, finding{
			severity: model.Warning,
			path:     model.Path{"metadata", "annotations", argo.OptionsAnnotation},
			message: sayf("Replace=true fails on %s at every sync but the first: "+
				"it would clear spec.%s, which is immutable", item, fixed.field),
			hint: fixed.hint,
		})
	}
}
