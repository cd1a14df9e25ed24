package rules

import (
	"fmt"

	"github.com/garboard/garboard/compiler/internal/validate"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/parallel"
)

var invalidObject = rule{
	id: "invalid-object", severity: model.Error,
	summary: "An object fails its built-in type or its CRD's schema, unknown fields included",
	doc: "Built-in kinds are checked by the Kubernetes Go types and the API server's usual rules. Custom resources are checked by the API server's own code, " +
		"with defaults and CEL, against the CRD that this very cluster has. Generated Applications and projects are checked too.",
	run: func(p *Pass) {
		type question struct {
			object, crd *model.Object
			release     int
		}
		numbers := map[question]int{}
		var askers []Item
		asked := make([]int, len(p.items))
		for i, item := range p.items {
			q := question{item.Object, item.On.Kinds.Definition(item.Object), item.On.Kinds.Version.Minor}
			number, known := numbers[q]
			if !known {
				number, numbers[q], askers = len(askers), len(askers), append(askers, item)
			}
			asked[i] = number
		}
		answers := make([][]validate.Problem, len(askers))
		parallel.Each(p.ctx, len(askers), func(i int) {
			// removed-api speaks for a version that is gone, and a hook that never runs is never sent.
			if item := askers[i]; kube.Served(item.On.Kinds.Version, item.APIVersion, item.Kind).State != kube.Removed && isSent(item.Object) {
				answers[i] = item.On.Kinds.Validate(item.Object)
			}
		})
		for i, item := range p.items {
			p.checkUnservable(item)
			for _, problem := range answers[asked[i]] {
				p.report(item, finding{path: problem.Path, hint: problem.Hint, message: describeProblem(item, problem)})
			}
		}
	},
}

// isSent reports whether Argo CD ever sends an object to the API server.
func isSent(object *model.Object) bool { return argo.PhasesOf(object).Applied() }

func describeProblem(item Item, problem validate.Problem) string {
	subject := item.String()
	if item.App != nil && item.App.Addon != "" && item.Object == item.App.Object {
		subject = "the Application of " + item.App.Addon
	}
	if len(problem.Path) == 0 {
		return fmt.Sprintf("%s: %s", subject, problem.Message)
	}
	return fmt.Sprintf("%s: %s: %s", subject, problem.Path, problem.Message)
}
