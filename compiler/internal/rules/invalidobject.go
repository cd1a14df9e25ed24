package rules

import (
	"slices"
	"strconv"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/internal/validate"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/parallel"
	"github.com/garboard/garboard/internal/ruleid"
)

var invalidObject = rule{
	id:       ruleid.InvalidObject,
	severity: model.Error,
	summary:  "An object fails its built-in type or its CRD's schema, unknown fields included",
	doc: "Built-in kinds are checked by the Kubernetes Go types and the API server's usual rules. " +
		"Custom resources are checked by the API server's own code, with defaults and CEL, " +
		"against the CRD that this very cluster has. Generated Applications and projects are checked too. " +
		"It warns of a repeated variable or port in a pod where server-side apply or diff would refuse that.",
	object: checkClusterConfig,
	cluster: func(p clusterPass) {
		parallel.Each(p.ctx, len(p.Items), func(i int) {
			if item := p.Items[i]; isSent(item.Object) {
				checkSchema(p, item)
				checkUnservable(p, item)
				checkListKeys(p, item)
			}
		})
	},
}

// isSent reports whether Argo CD ever sends an object to the API server.
func isSent(object *model.Object) bool { return argo.PhasesOf(object).Applied() }

// servingOf says whether Kubernetes itself, in the cluster's version, has an object's kind.
func servingOf(item deployment.Item) kube.Availability {
	return kube.Served(item.Cluster.Kinds.Version, item.APIVersion, item.Kind)
}

func checkSchema(p clusterPass, item deployment.Item) {
	if servingOf(item).State == kube.Removed {
		return // removed-api says so
	}
	for _, problem := range item.Cluster.Kinds.Validate(item.Object) {
		f := finding{
			path:       problem.Path,
			message:    describeProblem(item, problem),
			hint:       problem.Hint,
			correction: problem.Correction,
			rewrites:   problem.Rewrites,

			isUnknownField: problem.IsUnknownField(),
		}
		// An item of a list is merged by its name, so no live object can supply that.
		if problem.IsMissingField() && !isNameOfItem(problem.Path) && seemsToAmend(item) {
			f.severity = model.Warning
			f.hint = "this syncs only if the cluster has the object already"
		}
		p.report(item, f)
	}
}

func isNameOfItem(path model.Path) bool {
	if len(path) < 2 || path[len(path)-1] != "name" {
		return false
	}
	_, err := strconv.Atoi(path[len(path)-2])
	return err == nil
}

// seemsToAmend reports whether a hand-written object is only a change to one that the cluster has: it has
// nothing but metadata, or the sync options that Argo CD asks for such a part.
func seemsToAmend(item deployment.Item) bool {
	application := item.Application
	if application == nil || application.Addon != "" || item.IsCommitted() || argo.IsOwnKind(item.Object) {
		return false
	}
	if argo.IsAppliedServerSide(application.Object, item.Object) &&
		argo.HasOption(application.Object, item.Object, noValidation) {
		return true
	}
	return slices.Equal(manifest.Keys(item.Body()), []string{"apiVersion", "kind", "metadata"})
}

func describeProblem(item deployment.Item, problem validate.Problem) message {
	subject := sayf("%s", item)
	if item.IsManifest() && item.Application.Addon != "" {
		subject = sayf("the Application of %s", item.Application)
	}
	if len(problem.Path) == 0 {
		return sayf("%s: %s", subject, problem.Message)
	}
	return sayf("%s: %s: %s", subject, problem.Path, problem.Message)
}
